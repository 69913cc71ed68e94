"""A real Prometheus stores what happened between its scrapes."""

import time

from fakes.sysfs import Card
from support.harness import Exporter, TestCase, main
from support.prometheus import Prometheus

QUIET = {"gpu_busy_percent": 0, "HW/power1_average": 20_000_000, "mem_info_vram_used": 1000}
BURST = {"gpu_busy_percent": 100, "HW/power1_average": 320_000_000, "mem_info_vram_used": 9000}


class Burst(TestCase):
    def test_a_burst_between_scrapes_is_stored_and_a_second_scraper_changes_nothing(self):
        card = Card(self.folder / "sys", 0, QUIET)
        flags = (f"--path.sysfs={self.folder}/sys", "--sample.interval=50ms")
        alone = self.enterContext(Exporter(*flags))
        shared = self.enterContext(Exporter(*flags))
        jobs = {"alone": (alone.port, "5s"), "shared": (shared.port, "5s"),
                "second": (shared.port, "300ms")}
        prometheus = self.enterContext(Prometheus(self.folder, jobs))
        prometheus.wait_for("count(gpu_up) == 3")
        prometheus.wait_for('time() - timestamp(gpu_up{job="alone"}) < 0.7')

        card.set(BURST)
        start = time.monotonic()
        time.sleep(2)
        card.set(QUIET)
        length = time.monotonic() - start
        prometheus.wait_for(f"min(timestamp(gpu_up)) > {time.time() + 0.3}")

        self.assertEqual(prometheus.value('max_over_time(gpu_utilization_ratio{job="alone"}[5m])'), 0)
        self.assertEqual(prometheus.value('max_over_time(gpu_power_watts{job="alone"}[5m])'), 20)
        for job in jobs:
            with self.subTest(job):
                def value(promql):
                    return prometheus.value(promql.replace("{}", f'{{job="{job}"}}'))

                self.assertAlmostEqual(value("gpu_busy_seconds_total{}"), length, delta=0.3)
                above_quiet = ("gpu_energy_joules_total{} - "
                               "20 * (gpu_busy_seconds_total{} + gpu_idle_seconds_total{})")
                self.assertAlmostEqual(value(above_quiet), 300 * length, delta=90)
                self.assertEqual(value("gpu_utilization_peak_ratio{}"), 1)
                self.assertEqual(value("gpu_power_peak_watts{}"), 320)
                self.assertEqual(value("gpu_memory_peak_bytes{}"), 9000)
                self.assertEqual(value("resets(gpu_energy_joules_total{}[5m])"), 0)
                self.assertEqual(value("min_over_time(up{}[5m])"), 1)


if __name__ == "__main__":
    main()
