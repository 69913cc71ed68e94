"""64 healthy cards behind one lock, at 3 ms a call."""

import time

from case import HelperCase, ups
from fakes.nvidia import NvidiaMachine
from support.harness import main


class LongLine(HelperCase):
    def test_waiting_in_line_is_no_fault(self):
        machine = NvidiaMachine(self.folder, 64)
        machine.set({"system.HasLock": 1, "system.Lock": "slow 0.003 1"})
        with machine.exporter(interval="1s") as exporter:
            self.wait_for(exporter, lambda page: len(page.find("gpu_up")) == 64, 120)
            for _ in range(4):
                time.sleep(1)
                page = exporter.scrape()
                self.assertEqual(ups(page), "1" * 64)
            self.assertNotIn("level=warn", exporter.log())
        self.assertEqual(page.value("gputally_source_read_failures_total", source="nvml"), 0)
        self.assertEqual(len(page.find("gpu_power_watts")), 64)


if __name__ == "__main__":
    main()
