"""GPUs that hang, vanish and appear under the running exporter."""

from fakes.sysfs import Card
from support.harness import HASTY, Exporter, TestCase, eventually, main, snapshot


class Faults(TestCase):
    def setUp(self):
        super().setUp()
        self.good, self.bad = Card(self.folder, 0), Card(self.folder, 1)
        self.flags = (f"--path.sysfs={self.folder}", "--sample.interval=100ms")

    def wait_for_up(self, exporter, card, up):
        return exporter.scrape_when(lambda page: page.value("gpu_up", gpu=card.address) == up, HASTY)

    def test_a_hung_gpu_is_down_alone_and_does_not_hold_up_the_stop(self):
        with Exporter(*self.flags) as exporter:
            self.wait_for_up(exporter, self.bad, 1)
            self.bad.hang("gpu_busy_percent")
            self.wait_for_up(exporter, self.bad, 0)
            page = exporter.scrape()
        self.assertEqual(page.value("gpu_up", gpu=self.good.address), 1)
        self.assertEqual([s.labels["gpu"] for s in page.find("gpu_power_watts")], [self.good.address])
        self.assertEqual(len(page.find("gpu_energy_joules_total")), 2)

    def test_a_gpu_that_hangs_from_the_start_shows_in_a_snapshot(self):
        self.bad.hang("gpu_metrics")
        page = snapshot(self.flags[0])
        self.assertEqual([s.value for s in page.find("gpu_up")], [1, 0])
        self.assertEqual(len(page.find("gpu_info")), 2)

    def test_a_stuck_discovery_is_overdue_not_fatal(self):
        self.bad.hang("uevent")
        with Exporter(*self.flags) as exporter:
            eventually(lambda: exporter.request("/-/ready").status == 200)
            self.assertEqual(exporter.scrape().value("gputally_source_up", source="drm"), 0)

    def test_hot_plug(self):
        with Exporter(*self.flags) as exporter:
            self.wait_for_up(exporter, self.bad, 1)
            self.bad.unplug()
            self.wait_for_up(exporter, self.bad, 0)
            page = self.wait_for_up(exporter, Card(self.folder, 2), 1)
            self.assertEqual(page.value("gpu_up", gpu=self.bad.address), 0)

    def test_a_fault_is_logged_when_it_begins_and_ends(self):
        self.bad.set({"HW/fan1_input": "fast"})
        with Exporter(*self.flags) as exporter:
            reads = "gputally_source_reads_total"
            eventually(lambda: exporter.scrape().value(reads, source="drm") > 20)
            self.bad.set({"HW/fan1_input": 1000})
            eventually(lambda: not exporter.scrape().find("gputally_missing_info", gpu=self.bad.address))
            lines = [line for line in exporter.log().splitlines() if "fan1_input" in line]
        self.assertEqual(len(lines), 2)
        self.assertRegex(lines[0], f"level=warn .*{self.bad.address}.*garbled")


if __name__ == "__main__":
    main()
