"""Whole pages of the simulated machine and of the fake H100s."""

import re

from fakes.nvidia import H100, NvidiaMachine
from fakes.procfs import add_pod, add_process
from pages import GoldenCase
from support.harness import Exporter, main

STEADY_IN_THE_DEMO = re.compile(r"gpu_shader_|gputally_|.*_(info|up|suspended|capacity|size_bytes|max_\w+|limit_\w+|shutdown_\w+|errors_total)$|gpu_pcie_link")


class Fakes(GoldenCase):
    def test_the_demo(self):
        with Exporter("--demo", "--sample.interval=100ms") as exporter:
            self.check("demo", exporter, varies=lambda name: not STEADY_IN_THE_DEMO.match(name))

    def test_two_h100s_with_pods(self):
        machine = NvidiaMachine(self.folder, 2, H100 | {"Compute": "1 100 0 2 200 0", "ProcessUtilization": "1 30 0 0 2 10 5 0"})
        machine.set({"system.Xids.1": "31 154"})
        for pid, team in enumerate(("red", "green"), 1):
            add_process(self.folder / "proc", pid, "python", add_pod(self.folder / "log", pid, team, "trainer"))
        # When a sample falls decides these.
        timed = ("gpu_xid_last_timestamp_seconds", "gpu_unattributed_busy_seconds_total", "gpu_unattributed_energy_joules_total")
        with machine.exporter() as exporter:
            self.check("h100", exporter, varies=lambda name: name in timed)


if __name__ == "__main__":
    main()
