"""Workloads on GPUs of two vendors, as Prometheus answers for them."""

import os
import shutil
import subprocess
import threading
import time

from fakes.nvidia import H100, NvidiaMachine
from fakes.procfs import add_pod, add_process
from fakes.sysfs import Card, write
from support.harness import BINARY, Exporter, Page, TestCase, main, parse_text
from support.prometheus import Prometheus


class Workloads(TestCase):
    def keep_busy(self, fdinfo, share):
        def work(start=time.monotonic()):
            while not done.wait(0.01):
                write(fdinfo, f"drm-client-id: 1\ndrm-engine-gfx: {(time.monotonic() - start) * share * 1e9:.0f} ns")

        done = threading.Event()
        thread = threading.Thread(target=work)
        thread.start()
        self.addCleanup(lambda: (done.set(), thread.join()))

    def test_one_query_gives_each_teams_energy_across_vendors(self):
        machine = NvidiaMachine(self.folder, 1, H100 | {"Compute": "1 1 0 2 1 0", "ProcessUtilization": "1 30 0 0 2 10 0 0"})
        Card(self.folder / "sys", 0, {"gpu_busy_percent": 50, "HW/power1_average": 100_000_000, "drm/renderD128/dev": ""})
        for pid, team in ((1, "red"), (2, "blue"), (3, "blue")):
            files = {7: ("/dev/dri/renderD128", "")} if pid == 3 else {}
            add_process(self.folder / "proc", pid, "python", add_pod(self.folder / "log", pid, team, f"pod-{pid}"), files)
        self.keep_busy(self.folder / "proc/3/fdinfo/7", 0.5)
        with machine.exporter() as exporter, Prometheus(self.folder, {"gpus": (exporter.port, "500ms")}) as prometheus:
            prometheus.wait_for("min(count_over_time(gpu_process_estimated_energy_joules_total[1m])) >= 11")
            teams = prometheus.query("sum by (workload_namespace) (increase(gpu_process_estimated_energy_joules_total[5s])) / 5")
            split = prometheus.value("(sum(rate(gpu_process_estimated_energy_joules_total[5s])) + "
                                     "sum(rate(gpu_unattributed_energy_joules_total[5s]))) / sum(rate(gpu_energy_joules_total[5s]))")
        watts = {team["metric"]["workload_namespace"]: float(team["value"][1]) for team in teams}
        self.assertAlmostEqual(watts["red"], 225, delta=40)
        self.assertAlmostEqual(watts["blue"], 75 + 100, delta=40)
        self.assertAlmostEqual(split, 1, delta=0.1)

    def test_stuck_attribution_leaves_the_gpu_up(self):
        Card(self.folder / "sys", 0).set({"drm/renderD128/dev": ""})
        add_process(self.folder / "proc", 1, "stuck", files={7: ("/dev/dri/renderD128", "")})
        (self.folder / "proc/1/fdinfo/7").unlink()
        os.mkfifo(self.folder / "proc/1/fdinfo/7")
        with Exporter(f"--path.sysfs={self.folder}/sys", f"--path.procfs={self.folder}/proc") as exporter:
            page = exporter.scrape_when(lambda p: p.value("gpu_idle_seconds_total") > 2.5)
        self.assertEqual(page.value("gpu_up"), 1)

    def test_unreadable_processes_are_counted(self):
        Card(self.folder / "sys", 0)
        for pid in (1, 2, 3):
            add_process(self.folder / "proc", pid, "private")
        for pid in (1, 2):
            (self.folder / f"proc/{pid}/fd").chmod(0)
        self.folder.chmod(0o755)
        result = subprocess.run([shutil.copy(BINARY, self.folder), "snapshot", f"--path.sysfs={self.folder}/sys", f"--path.procfs={self.folder}/proc"],
                                user=65534 if os.geteuid() == 0 else None, capture_output=True, text=True)
        self.assertEqual(Page(parse_text(result.stdout)).value("gputally_unreadable_processes"), 2)
        self.assertIn("CAP_SYS_PTRACE", result.stderr)


if __name__ == "__main__":
    main()
