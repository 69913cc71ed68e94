"""Missing drivers, lost and hung GPUs, and laptops."""

from fakes.nvidia import H100, NvidiaMachine, address, library
from fakes.sysfs import write
from support.harness import HASTY, Exporter, TestCase, eventually, main


def ups_are(*values):
    return lambda page: [sample.value for sample in page.find("gpu_up")] == list(values)


class Faults(TestCase):
    def test_a_mismatch_is_logged_once_shows_the_card_as_down_and_heals(self):
        machine = NvidiaMachine(self.folder)
        machine.plug(0)
        machine.set({"system.Init": "error 18"})
        with machine.exporter() as exporter:
            page = exporter.scrape_when(lambda p: machine.sessions().count("refusal") >= 2)
            self.assertEqual((page.value("gpu_up", gpu=address(0)), page.value("gputally_source_up", source="nvml")), (0, 0))
            self.assertEqual(sum("NVML" in line and "version mismatch" in line for line in exporter.log().splitlines()), 1)
            machine.set({"system.Init": 1})
            page = exporter.scrape_when(lambda p: p.value("gpu_up") and p.value("gputally_source_up", source="nvml"))
        self.assertEqual(page.value("gpu_power_watts"), 300.5)

    def test_a_library_that_appears_later_is_loaded(self):
        machine = NvidiaMachine(self.folder)
        late = self.folder / "libnvidia-ml.so.1"
        with Exporter(f"--nvml.library={late}", *machine.flags()[1:], environment=machine.environment) as exporter:
            exporter.wait_for_log("libnvidia-ml.so.1: cannot open")
            late.symlink_to(library())
            exporter.scrape_when(ups_are(1))

    def test_a_lost_gpu_is_down_alone_says_why_and_comes_back(self):
        machine = NvidiaMachine(self.folder, 2)
        with machine.exporter() as exporter:
            for fault in ("error 15", "error 999", "hang"):
                exporter.scrape_when(ups_are(1, 1))
                machine.set({"1.*": fault, "system.Xids.1": 79})
                page = exporter.scrape_when(lambda p: ups_are(1, 0)(p) and p.find("gpu_xid_last_timestamp_seconds"), HASTY)
                self.assertEqual(list(page.values("gpu_temperature_celsius", "gpu")), [address(0)])
                self.assertEqual(page.value("gpu_xid_errors_total", gpu=address(1), code="79"), 1)
                self.assertEqual(page.value("gpu_info", gpu=address(1), uuid="GPU-1"), 1)
                machine.set({"1.*": None})
            exporter.scrape_when(ups_are(1, 1))
            self.assertEqual(machine.sessions(), ["init"])

    def test_nvml_is_started_anew_when_every_gpu_is_lost(self):
        machine = NvidiaMachine(self.folder)
        with machine.exporter() as exporter:
            exporter.scrape_when(ups_are(1))
            machine.set({"0.*": "error 999"})
            eventually(lambda: machine.sessions().count("init") >= 2)
            machine.set({"0.*": None})
            page = exporter.scrape_when(ups_are(1))
        self.assertGreaterEqual(page.value("gputally_helper_restarts_total", cause="driver"), 1)

    def test_a_stuck_slow_call_leaves_the_scrape_alone(self):
        machine = NvidiaMachine(self.folder, 1, H100 | {"Graphics": "hang"})
        with machine.exporter() as exporter:
            page = exporter.scrape_when(lambda p: p.value("gpu_busy_seconds_total") > 1)
        self.assertEqual(page.value("gpu_up"), 1)
        self.assertEqual(page.find("gpu_link_up"), [])

    def test_cards_on_the_bus_that_nvml_does_not_list(self):
        machine = NvidiaMachine(self.folder)
        for gpu, driver in enumerate(("nvidia", "nvidia", None, "vfio-pci", "nvidia", "nvidia", "nouveau")):
            machine.plug(gpu, driver)
        machine.plug(7, "snd_hda_intel", {"class": "0x040300"})
        for gpu in (0, 1, 5):
            (self.folder / "proc/driver/nvidia/gpus" / address(gpu)).mkdir(parents=True)
        machine.set({f"system.Index.{address(5)}": "error 4"})
        with machine.exporter() as exporter:
            page = exporter.scrape_when(lambda p: p.find("gputally_foreign_gpu_info"))
        self.assertEqual(page.values("gpu_up", "gpu"), {address(0): 1, address(1): 0, address(2): 0})
        self.assertEqual([(s.labels["address"], s.labels["cause"]) for s in page.find("gputally_foreign_gpu_info")],
                         [(address(3), "passed_through"), (address(4), "not_permitted"), (address(5), "not_permitted")])

    def test_a_job_that_was_given_one_gpu_reports_only_a_broken_one_as_down(self):
        """As under Slurm and CDI, where /proc lists every GPU. The second has its node, and the third has none."""
        machine = NvidiaMachine(self.folder)
        for gpu in range(3):
            machine.plug(gpu)
            write(self.folder / "proc/driver/nvidia/gpus" / address(gpu) / "information", f"Model: \t\t NVIDIA H100\nDevice Minor: \t {7 - gpu}")
            machine.set({f"system.Index.{address(gpu)}": "error 6" if gpu else 0})
        for minor in (7, 6):
            write(self.folder / f"dev/nvidia{minor}", "")
        with machine.exporter(f"--path.devfs={self.folder}/dev") as exporter:
            page = exporter.scrape_when(lambda p: p.find("gputally_foreign_gpu_info"))
        self.assertEqual(page.values("gpu_up", "gpu"), {address(0): 1, address(1): 0})
        self.assertEqual(page.values("gputally_foreign_gpu_info", "address", cause="not_permitted"), {address(2): 1})

    def test_virtual_functions_are_no_gpus(self):
        machine = NvidiaMachine(self.folder)
        whole = machine.plug(0)
        for function in range(1, 33):
            (machine.plug(function) / "physfn").symlink_to(whole)
        with machine.exporter() as exporter:
            page = exporter.scrape_when(lambda p: p.find("gpu_power_watts"))
        self.assertEqual((page.values("gpu_up", "gpu"), page.find("gputally_foreign_gpu_info")), ({address(0): 1}, []))

    def test_on_a_laptop_nvml_is_released_and_a_sleeping_gpu_is_not_woken(self):
        machine = NvidiaMachine(self.folder, 1, H100 | {"UtilizationRates": "0 0", "Samples.1": 0, "EncoderUtilization": 0})
        device = machine.plug(0, files={"power/control": "auto", "power/runtime_status": "suspended"})
        with machine.exporter() as exporter:
            page = exporter.scrape_when(lambda p: p.value("gpu_idle_seconds_total") > 0.5)
            self.assertEqual((page.value("gpu_up"), page.value("gpu_suspended"), machine.sessions()), (1, 1, []))
            write(device / "power/runtime_status", "active")
            page = exporter.scrape_when(lambda p: p.value("gputally_reading_age_seconds") > 2)
            self.assertEqual(machine.sessions()[-1], "shutdown")
        self.assertEqual(page.value("gpu_temperature_celsius", sensor="core"), 55)
        self.assertEqual(page.value("gpu_info", model=H100["Name"]), 1)

    def test_a_server_gpu_that_cannot_suspend_is_never_released(self):
        machine = NvidiaMachine(self.folder, 1, {"UtilizationRates": "0 0"})
        machine.plug(0, files={"power/control": "auto", "power/runtime_status": "active"})
        write(self.folder / "proc/driver/nvidia/gpus" / address(0) / "power", "Runtime D3 status:   Not supported")
        with machine.exporter() as exporter:
            exporter.scrape_when(lambda p: p.value("gpu_idle_seconds_total") > 1.5)
            self.assertEqual(machine.sessions(), ["init"])


if __name__ == "__main__":
    main()
