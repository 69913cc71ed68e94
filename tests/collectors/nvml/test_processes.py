"""Use per workload on NVIDIA GPUs."""

from case import TRAILING, NvmlCase
from fakes.nvidia import H100, NvidiaMachine, address
from fakes.procfs import add_pod, add_process
from support.harness import main

MEMORY, BUSY = "gpu_process_memory_used_bytes", "gpu_process_busy_seconds_total"
IN_SLICE = "gpu_process_partition_memory_used_bytes"
UNDER_MIG = {"MigMode": 1, "MaxMigDeviceCount": 7, "ProcessUtilization": "error 3", "UtilizationRates": "error 3", "Samples.1": "error 3"}


class Processes(NvmlCase):
    def machine(self, answers, count=1):
        machine = NvidiaMachine(self.folder, count, H100 | answers)
        for pid, team in enumerate(("red", "green", "blue"), 1):
            add_process(self.folder / "proc", pid, team, add_pod(self.folder / "log", pid, team, "trainer"))
        return machine

    def test_three_pods_never_each_get_the_whole_load(self):
        machine = self.machine({"Compute": "1 10 0 2 20 0 3 30 0", "ProcessUtilization": "1 72 0 0 2 72 0 0 3 72 0 0",
                                "UtilizationRates": "72 0", "Samples.1": 72})
        with machine.exporter() as exporter:
            assert_rate = self.watch(exporter)
            page = exporter.scrape()
        for team in ("red", "green", "blue"):
            assert_rate(0.24, BUSY, trails=TRAILING, workload_namespace=team, engine="compute")
            assert_rate(100, "gpu_process_estimated_energy_joules_total", trails=TRAILING, workload_namespace=team)
        self.assertEqual([s.name for s in page.samples if "workload_pod" in s.labels and "gpu_process_" not in s.name], [])

    def test_a_library_that_answers_only_the_third_version_of_the_lists(self):
        machine = self.machine({"Compute": "1 10 0 2 20 0"})
        machine.set({"system.OnlyV3Lists": 1})
        with machine.exporter() as exporter:
            self.assertEqual(exporter.scrape_when(lambda p: p.find(MEMORY)).values(MEMORY, "process"), {"red": 10, "green": 20})

    def test_lists_are_merged_and_an_idle_holder_shows(self):
        machine = self.machine({"Compute": "1 150 0 0 9 0", "Graphics": f"1 150 0 2 {2**64 - 1} 0", "MPSCompute": "3 7 0 99 5 0",
                                "ProcessUtilization": "2 30 10 0 3 4000000 0 0"})
        with machine.exporter() as exporter:
            assert_rate = self.watch(exporter)
            page = exporter.scrape()
            self.assertEqual(page.values(MEMORY, "process"), {"red": 150, "blue": 7, "(unknown)": 5})
            self.assertEqual(page.value(BUSY, process="blue"), 0)
            assert_rate(0.4, BUSY, trails=TRAILING, process="green", engine="render")  # all of the GPU's
            assert_rate(0.1, BUSY, trails=TRAILING, process="green", engine="encode")
            machine.set({"*.Compute": "", "*.Graphics": "", "*.MPSCompute": "", "*.ProcessUtilization": ""})
            after_exit = exporter.scrape_when(lambda p: not p.find(MEMORY))
        self.assertGreaterEqual(after_exit.value(BUSY, process="green", engine="render"), page.value(BUSY, process="green", engine="render"))

    def test_each_size_of_entry_is_read(self):
        many = " ".join(f"{pid} 1 0" for pid in range(100, 400))
        machine = self.machine({"Compute": "1 10 0 2 20 0 " + many})
        machine.set({"system.WideV3": 1})
        for symbols in ("all", "driver418", "driver535"):
            with machine.exporter(symbols=symbols) as exporter:
                page = exporter.scrape_when(lambda p: p.find(MEMORY))
            self.assertEqual(page.values(MEMORY, "process"), {"red": 10, "green": 20, "(unknown)": 300}, symbols)

    def test_under_mig_memory_is_by_slice_and_there_is_no_false_zero(self):
        machine = self.machine(UNDER_MIG | {"Compute": "1 10 2 1 5 9 2 20 9"})
        with machine.exporter() as exporter:
            page = exporter.scrape_when(lambda p: p.value("gpu_unattributed_energy_joules_total"))
        self.assertEqual({s.name for s in page.samples if "process" in s.labels}, {MEMORY, IN_SLICE, "gpu_process_memory_peak_bytes"})
        self.assertEqual(page.values(MEMORY, "process"), {"red": 15, "green": 20})
        self.assertEqual({(s.labels["process"], s.labels["partition"]): s.value for s in page.find(IN_SLICE)},
                         {("red", "2"): 10, ("red", "9"): 5, ("green", "9"): 20})

    def test_a_container_without_mig_monitor_reads_its_slices_and_is_told_the_cure(self):
        machine = self.machine(UNDER_MIG | {key: "error 4" for key in ("Compute", "Graphics", "MPSCompute", "MemoryInfo_v2")})
        machine.set({"0/1.GpuInstanceId": 9, "0/1.Compute": "2 20 9"})
        with machine.exporter() as exporter:
            page = exporter.scrape_when(lambda p: p.find(IN_SLICE))
            exporter.wait_for_log("memory .*NVIDIA_MIG_MONITOR_DEVICES=all")
        self.assertEqual(page.values(IN_SLICE, "process", partition="9"), {"green": 20})
        self.assertEqual(list(page.values("gputally_missing_info", "what")), ["memory"])

    def test_under_wsl_no_process_is_billed_for_windows_work(self):
        with self.machine({"DriverModel": "0 0", "Compute": f"1 {2**64 - 1} 0", "ProcessUtilization": "error 3"}).exporter() as exporter:
            exporter.wait_for_log("WSL 2")
            self.assertEqual([s for s in exporter.scrape().samples if "process" in s.labels], [])

    def test_a_job_is_billed_to_the_gpu_at_its_address_and_labels_are_opt_in(self):
        machine = self.machine({}, count=2)
        add_process(self.folder / "proc", 50, "gmx", "0::/system.slice/slurmstepd.scope/s5K1KKYAYG5D00/step_0/user/task_0")
        machine.set({"1.Compute": "50 1 0 1 1 0 2 1 0"})
        with machine.exporter() as exporter:
            (sample,) = exporter.scrape_when(lambda p: p.find(MEMORY)).find(MEMORY, process="gmx")
        self.assertEqual(sample.labels, {"gpu": address(1), "pool": "vram", "process": "gmx", "slurm_job": "s5K1KKYAYG5D00"})
        with machine.exporter("--workloads.pid-label", "--workloads.max-groups=1") as exporter:
            self.assertEqual(exporter.scrape_when(lambda p: p.find(MEMORY)).values(MEMORY, "pid"), {"1": 1, None: 2})
        with machine.exporter("--no-workloads.enabled") as exporter:
            self.assertEqual(exporter.scrape_when(lambda p: p.find("gpu_link_up")).find(MEMORY), [])


if __name__ == "__main__":
    main()
