"""Threads that cannot start, as under a container's limit on tasks."""

import time

from fakes.sysfs import Card
from support.harness import BUILD, Exporter, TestCase, main

WATTS = 36


class TaskLimit(TestCase):
    def test_no_joule_is_counted_twice(self):
        cards = [Card(self.folder / "sys", number) for number in range(8)]
        at_limit = self.folder / "at limit"
        environment = {"LD_PRELOAD": str(BUILD / "tests/libfake_task_limit.so"), "FAKE_TASK_LIMIT": str(at_limit)}
        with Exporter(f"--path.sysfs={self.folder}/sys", "--sample.interval=100ms", environment=environment) as exporter:
            exporter.scrape_when(lambda page: len(page.find("gpu_power_watts")) == 8)
            at_limit.touch()
            cards += [Card(self.folder / "sys", number) for number in range(8, 32)]
            exporter.scrape_when(lambda page: len(page.find("gpu_power_watts")) == 32)
            for card in cards[4:]:
                card.hang("gpu_busy_percent")  # each needs a thread, and eight cards cannot have left so many
            time.sleep(3)
            self.assertGreater(at_limit.stat().st_size, 0, "no thread was refused")
            for card in cards[4:]:
                card.resume("gpu_busy_percent", 0)
            at_limit.unlink()
            exporter.scrape_when(lambda page: len(page.find("gpu_power_watts")) == 32)
            time.sleep(0.5)
            start, before = time.monotonic(), exporter.scrape().values("gpu_energy_joules_total", "gpu")
            time.sleep(3)
            after = exporter.scrape().values("gpu_energy_joules_total", "gpu")
            most = WATTS * (time.monotonic() - start + 0.25)  # a scrape may share a reading that is this old
            at_limit.touch()  # it stops cleanly there too
        for card in cards:
            self.assertTrue(WATTS * 2.5 < after[card.address] - before[card.address] < most, card.address)


if __name__ == "__main__":
    main()
