"""When helpers exist, and what the exporter does with one that will not go."""

import ctypes
import os
import signal
from pathlib import Path

from case import HelperCase, restarts
from fakes.nvidia import NvidiaMachine, address
from fakes.sysfs import Card, list_in_drm
from support.harness import Exporter, Program, eventually, main
from support.processes import children, is_running, status, thread_names

PTRACE_SEIZE, PTRACE_DETACH, PTRACE_O_TRACEEXIT = 0x4206, 17, 0x40


class Lifetime(HelperCase):
    def test_a_stuck_helper_ends_with_a_parent_that_is_killed(self):
        machine = NvidiaMachine(self.folder)
        exporter = machine.exporter()
        try:
            self.wait_for(exporter, "1", 30)
            machine.set({"0.*": "stick"})
            self.wait_for(exporter, "0", 30)
            (helper,) = children(exporter.process.pid)
            exporter.process.kill()
            eventually(lambda: not is_running(helper), 5)
        finally:
            Program.__exit__(exporter)

    def test_no_helper_stays_where_the_library_is_absent(self):
        Card(self.folder, 0)
        with Exporter(f"--path.sysfs={self.folder}") as exporter:
            self.wait_for(exporter, "1", 30)
            eventually(lambda: not children(exporter.process.pid), 5)
            self.assertEqual(exporter.scrape().find("gputally_helper_resident_memory_bytes"), [])

    def test_threads_are_named_and_a_helper_holds_none_of_its_parents_files(self):
        with NvidiaMachine(self.folder).exporter() as exporter:
            self.wait_for(exporter, "1", 30)
            (helper,) = children(exporter.process.pid)
            self.assertLessEqual({"gputally", "scheduler", "reader"}, set(thread_names(exporter.process.pid)))
            self.assertLessEqual({"gputally-nvml", "main lane", "background lane"}, set(thread_names(helper)))
            files = [{os.readlink(file) for file in Path(f"/proc/{pid}/fd").iterdir() if file.exists()} for pid in (exporter.process.pid, helper)]
            self.assertEqual(files[0] & files[1], set())

    def test_nothing_waits_on_a_helper_that_cannot_be_killed(self):
        """A traced process stops on its way out, and stays until its tracer lets go."""
        ptrace = ctypes.CDLL(None).ptrace
        with NvidiaMachine(self.folder).exporter() as exporter:
            self.wait_for(exporter, "1", 30)
            (helper,) = children(exporter.process.pid)
            if ptrace(PTRACE_SEIZE, helper, 0, PTRACE_O_TRACEEXIT) != 0:
                self.skipTest("tracing is not permitted")
            self.addCleanup(lambda: (ptrace(PTRACE_DETACH, helper, 0, 0), os.waitpid(helper, os.WNOHANG) if status(helper, "TracerPid") not in (None, "0") else None))
            os.kill(helper, signal.SIGKILL)
            self.wait_for(exporter, lambda page: restarts(page, "hang") and page.value("gpu_up"), 30)
            self.assertIn(helper, children(exporter.process.pid))
        self.assertIsNotNone(status(helper, "State"))

    def test_a_card_with_no_driver_is_up_once_nouveau_binds(self):
        machine = NvidiaMachine(self.folder, 0)
        machine.set({"system.Init": "error 9"})
        machine.plug(0, None)
        with machine.exporter() as exporter:
            self.wait_for(exporter, "0", 30)
            device = machine.plug(0, "nouveau", {"hwmon/hwmon0/name": "nouveau", "hwmon/hwmon0/temp1_input": 41000})
            list_in_drm(self.folder / "sys", 0, device)
            page = self.wait_for(exporter, "1", 25)
        self.assertEqual(page.values("gpu_info", "driver", gpu=address(0)), {"nouveau": 1})
        self.assertEqual(page.value("gpu_temperature_celsius"), 41)


if __name__ == "__main__":
    main()
