"""The counters that Mesa lists for Skylake and Tiger Lake, played by the fake driver."""

from fakes.gl_program import GlProgram, fake_driver
from support.harness import DATA, Exporter, TestCase, main


class RealCatalogues(TestCase):
    def test_each_counter_of_the_default_queries_has_one_series(self):
        for table, render_counters in {"skylake-gt2": 52, "tigerlake-gt2": 34, "tigerlake-gt2-no-oa": 0}.items():
            name = f"real{render_counters}"
            with GlProgram(self.folder / name, fake_driver(DATA / f"linux/intel-perf-catalog/{table}.tsv")), Exporter("--collector.perfdata") as exporter:
                page = exporter.scrape_when(lambda p: p.find("gpu_gl_frames_total", process=name))
            page.samples = [s for s in page.samples if s.labels.get("process") == name and "counter" in s.labels]
            self.assertEqual(len(page.samples), 20 + render_counters)
            self.assertEqual(page.value("gpu_gl_events_total", counter="N vertices submitted"), 18 * 80)
            self.assertEqual(page.find("gpu_gl_value"), [])
            if render_counters:
                seconds = page.value("gpu_gl_seconds_total", counter="GPU Time Elapsed")
                self.assertAlmostEqual(page.value("gpu_gl_active_seconds_total", counter="EU Active") / seconds, 0.5)
                self.assertEqual(page.value("gpu_gl_cycles_total", counter="AVG GPU Core Frequency"), round(50 * seconds))
                self.assertEqual(page.value("gpu_gl_bytes_total", counter="GTI Read Throughput"), 18 * 80)


if __name__ == "__main__":
    main(needs_data="linux/intel-perf-catalog")
