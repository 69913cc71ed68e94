"""Slurm's and PBS's holdings, from a folder that stands in for /proc."""

import re

from fakes.nvidia import H100, NvidiaMachine, address, mig_slices
from fakes.procfs import add_process, end_process
from fakes.sysfs import write
from support.harness import DATA, TestCase, main, run, snapshot

MINORS = [2, 3, 0, 1, 6, 7, 4, 5]  # of a real node, in PCI order


def holders(page):
    found = {}
    for sample in page.find("gpu_allocation_info"):
        gpu = [address(n) for n in range(8)].index(sample.labels["gpu"])
        found.setdefault(sample.labels.get("slurm_job") or sample.labels["batch_job"], set()).add(gpu)
    return found


class Jobs(TestCase):
    def setUp(self):
        super().setUp()
        self.machine, self.procfs = NvidiaMachine(self.folder, 8, H100), self.folder / "proc"
        self.machine.set({f"{gpu}.MinorNumber": minor for gpu, minor in enumerate(MINORS)})
        for gpu in range(8):
            write(self.procfs / f"driver/nvidia/gpus/{address(gpu)}/information", "")
        write(self.procfs / "sys/kernel/hostname", "gpu07.example.org")
        self.gres = self.folder / "gres.conf"
        self.gres.write_text("AutoDetect=nvml\n")
        self.flags = ["--collector.batch", f"--slurm.gres-conf={self.gres}"]

    def step(self, pid, title, uid=0, **environment):
        add_process(self.procfs, pid, "slurmstepd", arguments=[f"slurmstepd: [{title}]   "], uid=uid)
        self.task(pid + 1, pid, SLURM_JOB_ID=title.split(".")[0], **environment)

    def task(self, pid, parent, **environment):
        add_process(self.procfs, pid, "bash", parent=parent, uid=65534, environment={"TOKEN": "secret"} | environment)

    def snapshot(self, *flags):
        return snapshot(*self.machine.flags(), *self.flags, *flags, environment=self.machine.environment)

    def doctor(self):
        return " ".join(run("doctor", *self.machine.flags(), *self.flags, environment=self.machine.environment).stdout.split())

    def test_a_real_nodes_processes(self):
        if not (DATA / "slurm").exists():
            self.skipTest("the captures are missing")
        parents = {123: 88, 124: 111, 142: 119, 138: 121, 154: 137, 159: 140, 167: 162, 168: 162}
        for block in (DATA / "slurm/environ-22.05.txt").read_text().split("## ")[1:]:
            head, *lines = block.splitlines()
            pid, uid, name, title = re.match(r"pid (\d+) uid (\d+) comm (\S+) cmdline (.*)", head).groups()
            add_process(self.procfs, int(pid), name, parent=parents.get(int(pid), 1), uid=uid, arguments=[title],
                        environment=dict(line.split("=", 1) for line in lines))
        self.gres.write_text((DATA / "slurm/unordered-gres-22.05.txt").read_text().split("CUDA")[0])
        page = self.snapshot("--workloads.user-label")
        self.assertEqual(holders(page), {job: set(map(MINORS.index, minors)) for job, minors in {"1": [6], "2": [4, 7], "3": [5], "6": [5]}.items()})
        self.assertEqual(page.value("gpu_allocation_info", scheduler="slurm", slurm_job="1", account="physics", slurm_partition="gpu", user="nobody"), 1)

    def test_the_order_comes_from_gres_conf_as_people_write_it(self):
        self.step(10, "7.batch", SLURM_JOB_GPUS="0,5", CUDA_VISIBLE_DEVICES="0,1")
        by_pci, by_minor = {"7": {0, 5}}, {"7": {2, 7}}
        for text, expected in {
            "AutoDetect=nvml\nName=gpu File=/dev/nvidia[0-7]": by_pci,
            "\ufeff# GPUs\r\nname = GPU  type=h100\tFILE = \"/dev/nvidia[0-3]\" # first\r\nName=gpu \\\r\n File=/dev/nvidia[4,5-7]\r\n": by_minor,
            "AutoDetect=nvml\nNodeName=cpu1,gpu[01-06,07] AutoDetect=off Name=gpu File=/dev/nvidia[0-7]": by_minor,
            "NodeName=gpu[1-9] Name=gpu File=/dev/nvidia7\nNodeName=gpu07 Name=gpu File=/dev/nvidia[0-7]\nName=mps Count=8 File=/dev/nvidia0": by_minor,
        }.items():
            self.gres.write_bytes(text.encode())
            self.assertEqual(holders(self.snapshot()), expected, text)
        self.assertEqual(holders(self.snapshot("--slurm.gpu-order=pci")), by_pci)
        self.gres.write_text("AutoDetect=nvml")
        self.assertEqual(holders(self.snapshot("--slurm.gpu-order=Minor")), by_minor)
        self.assertIn("not auto, pci or minor", run("snapshot", "--slurm.gpu-order=bus").stderr)

    def test_an_order_that_is_not_known_is_not_guessed(self):
        self.step(10, "7.batch", SLURM_JOB_GPUS="0")
        for text, words in {"AutoDetect=rsmi": "rsmi", "Include other.conf": "includes another", "Name=gpu File=/dev/nvidia[0-4000000000]": "over 100000",
                            "NodeName=other Name=gpu File=/dev/nvidia0": "no GPU for this host", "Name=gpu File=/dev/nvidia[a]": "no range",
                            "AutoDetect=nvml\nName=gpu File=/dev/nvidia[4-7]": "other GPUs"}.items():
            self.gres.write_text(text)
            self.assertIn(words, self.doctor())
        page = self.snapshot()
        self.assertEqual((holders(page), page.value("gputally_unresolved_allocations", scheduler="slurm")), ({}, 1))

    def test_slices_are_known_by_uuid_and_spoil_indices(self):
        self.machine.set(mig_slices(0, {1: 0, 2: 0}))
        self.step(10, "7.batch", SLURM_JOB_GPUS="1", CUDA_VISIBLE_DEVICES="MIG-0-2")
        self.step(20, "8.batch", SLURM_JOB_GPUS="2", CUDA_VISIBLE_DEVICES="0")
        page = self.snapshot()
        self.assertEqual((page.values("gpu_allocation_info", "partition"), page.value("gputally_unresolved_allocations")), ({"2": 1}, 1))

    def test_only_what_slurm_started_is_believed(self):
        self.step(10, "7.batch", uid=1000, SLURM_JOB_GPUS="0")
        self.step(20, "8.batch", CUDA_VISIBLE_DEVICES="GPU-1")
        self.task(22, 21, SLURM_JOB_ID="8", SLURM_JOB_GPUS="2")
        self.task(23, 20, SLURM_JOB_ID="9", SLURM_JOB_GPUS="3")
        self.step(30, "10.0", SLURM_JOB_GPUS="0,1,2,3", SLURM_STEP_GPUS="4")
        self.task(32, 30, SLURM_JOB_ID="10", SLURM_STEP_GPUS="5")
        page = self.snapshot()
        self.assertEqual(holders(page), {"10": {4, 5}})
        self.assertNotRegex(str(page.samples), "secret|nobody")

    def test_jobs_come_and_go_and_a_stray_is_noticed(self):
        add_process(self.procfs, 5, "slurmd", uid=0)
        add_process(self.procfs, 6, "pbs_mom", uid=0)
        with self.machine.exporter(*self.flags) as exporter:
            add_process(self.procfs, 8, "slurmstepd", arguments=["slurmstepd: [7.extern]"], uid=0)
            self.step(10, "7.0", SLURM_STEP_GPUS="1")
            self.task(20, 6, PBS_JOBID="41.head", PBS_QUEUE="short", PBS_ACCOUNT="bio", CUDA_VISIBLE_DEVICES="GPU-2,GPU-3")
            page = exporter.scrape_when(lambda p: holders(p) == {"7": {1}, "41.head": {2, 3}})
            self.assertEqual(len(page.find("gpu_allocation_info", scheduler="pbs", batch_queue="short", account="bio")), 2)
            add_process(self.procfs, 12, "python3", "0::/slurmstepd.scope/job_7/step_0")
            self.machine.set({"4.Compute": "12 1000 0", "4.ProcessUtilization": "12 40 0 0"})
            exporter.scrape_when(lambda p: p.value("gputally_stray_slurm_jobs") == 1)
            for pid in (11, 10, 20):
                end_process(self.procfs, pid)
            exporter.scrape_when(lambda p: holders(p) == {"7": {1}})
            end_process(self.procfs, 8)
            page = exporter.scrape_when(lambda p: not holders(p))
            self.assertGreater(page.value("gpu_allocation_energy_joules_total", slurm_job="7"), 0)


if __name__ == "__main__":
    main()
