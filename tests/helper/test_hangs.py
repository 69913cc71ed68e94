"""A vendor's library with one lock, which calls hold for long or for good. Default settings."""

from concurrent.futures import ThreadPoolExecutor

from case import HelperCase, restarts, ups
from fakes.nvidia import NvidiaMachine, address
from support.harness import main, run


class Hangs(HelperCase):
    def machine(self, count=8):
        machine = NvidiaMachine(self.folder, count)
        machine.set({"system.HasLock": 1})
        for gpu in range(count):
            machine.plug(gpu)
        return machine

    def test_all_are_back_after_a_call_that_never_returns(self):
        machine = self.machine()
        with machine.exporter(interval="1s") as exporter:
            self.wait_for(exporter, "11111111", 30)
            machine.set({"2.PowerUsage": "stick"})
            self.wait_for(exporter, lambda page: page.value("gpu_up", gpu=address(2)) == 0, 10)
            machine.set({"2.PowerUsage": None})
            page = self.wait_for(exporter, "11111111", 30)
        self.assertEqual(restarts(page, "hang"), 1)

    def test_one_card_hangs_from_the_start(self):
        machine = self.machine()
        machine.set({"5.*": "stick"})
        with machine.exporter(interval="1s") as exporter, ThreadPoolExecutor() as pool:
            doctor = pool.submit(run, "doctor", *machine.flags(), environment=machine.environment)
            page = self.wait_for(exporter, "11111011", 20)
        self.assertEqual(list(page.values("gputally_missing_info", "gpu", cause="overdue")), [address(5)])
        self.assertRegex(doctor.result().stdout, f"{address(5)}.*down")
        self.assertEqual(doctor.result().stdout.count("down"), 1)

    def test_a_background_call_that_hangs_is_logged_counted_and_named(self):
        machine = self.machine(2)
        machine.set({"system.HasLock": None})
        with machine.exporter(interval="1s") as exporter:
            self.wait_for(exporter, lambda page: len(page.find("gpu_memory_row_remap_pending")) == 2, 30)
            machine.set({"1.Compute": "stick"})
            page = self.wait_for(exporter, lambda page: page.find("gputally_missing_info", cause="overdue"), 20)
            exporter.wait_for_log(f"level=warn.*{address(1)}: cannot read processes, errors and links")
        self.assertEqual(ups(page), "11")
        self.assertEqual(page.values("gputally_missing_info", "what", cause="overdue", gpu=address(1)), {"processes, errors and links": 1})
        self.assertEqual(page.value("gputally_source_read_failures_total", source="nvml"), 1)


if __name__ == "__main__":
    main()
