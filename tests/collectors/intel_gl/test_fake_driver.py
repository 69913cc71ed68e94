"""The arithmetic, refusals and scope, against a fake driver."""

from fakes.gl_program import PIPELINE, RENDER, GlProgram, fake_driver
from fakes.sysfs import write
from support.harness import Exporter, TestCase, main, run

# Name, counter type, data type, maximum and unit; then the family, and the value after two spans.
# The spans last 1 and 3 ms, and their counters read 20 and 60.
COUNTERS = [
    ("GPU Time Elapsed", 4, 9, 0, "ns", "seconds_total", 0.004),
    ("Frequency", 0, 9, 0, "Hz", "cycles_total", 0.2),
    ("Busy", 4, 10, 100, "percent", "active_seconds_total", 0.002),
    ("Pixels", 0, 8, 0, "pixels", "events_total", 80),
    ("Fractional", 0, 11, 0, "", "events_total", 80),
    ("Share", 1, 10, 100, "", "active_seconds_total", 0.002),
    ("Clocks", 2, 9, 0, "", "cycles_total", 80),
    ("Read", 3, 9, 0, "", "bytes_total", 80),
    ("Flag", 4, 12, 0, "", "active_seconds_total", 0.003),
    ("Stamp", 5, 9, 0, "", "clock_seconds", 60e-9),
    ("Read Rate", 3, 9, 0, "bytes", "value", 60),
    ("Odd", 4, 8, 0, "", "value", 60)]


class FakeDriver(TestCase):
    def driver(self, scope=0):
        rows = [f"Q\t1\t{PIPELINE}\t8\t1\t0\t0", "C\t1\tN vertices submitted\t0\t8\t0x94F4\t0x94F9\t0\tVertices"]
        for query in ("Intel_Raw_Set", RENDER, "Sampler"):
            rows.append(f"Q\t2\t{query}\t{8 * len(COUNTERS)}\t{len(COUNTERS)}\t0\t{scope}")
            rows += [f"C\t{i}\t{name}\t{8 * (len(COUNTERS) - 1 - i)}\t8\t{0x94F0 + kind}\t{0x94F0 + data}\t{most}\tText." + (f" Unit: {unit}." if unit else "")
                     for i, (name, kind, data, most, unit, *_) in enumerate(COUNTERS)]
        write(self.folder / "table", "\n".join(rows))
        return fake_driver(self.folder / "table")

    def measure(self, name, environment, **options):
        with GlProgram(self.folder / name, environment, **options), Exporter("--collector.perfdata") as exporter:
            page = exporter.scrape_when(lambda p: p.find("gpu_gl_frames_total", process=name))
        page.samples = [sample for sample in page.samples if sample.labels.get("process") == name]
        return page

    def test_every_type_is_added_up_in_base_units_and_rates_are_weighted(self):
        for way in ("egl", "lookup", "glx"):
            page = self.measure(f"all-{way}", self.driver(), frames=40, way=way)
            self.assertEqual(page.value("gpu_gl_frames_total"), 40)
            self.assertEqual(page.values("gpu_gl_measured_frames_total", "query"), {PIPELINE: 36, RENDER: 36})
            self.assertEqual(page.value("gpu_gl_events_total", query=PIPELINE), 18 * 80)
            for name, *_, family, per_pair in COUNTERS:
                expected = per_pair * (18 if family.endswith("total") else 1)
                self.assertAlmostEqual(page.value("gpu_gl_" + family, query=RENDER, counter=name), expected,
                                       delta=0.5 if name == "Frequency" else expected * 1e-6, msg=name)

    def test_a_refused_stream_leaves_no_error_and_no_zeros(self):
        for when in ("begin", "late", "never"):
            page = self.measure(f"refused-{when}", self.driver() | {"FAKE_GL_REFUSE": when}, frames=2400)
            self.assertEqual({sample.labels.get("query") for sample in page.samples}, {None, PIPELINE})

    def test_a_variable_picks_another_query(self):
        page = self.measure("picks", self.driver() | {"GPUTALLY_GL_QUERY": "Sampler"})
        self.assertEqual(set(page.values("gpu_gl_measured_frames_total", "query")), {PIPELINE, "Sampler"})

    def test_programs_of_one_name_add_up_and_an_exit_subtracts_nothing(self):
        with Exporter("--collector.perfdata", "--sample.interval=100ms") as exporter:
            def frames_reach(count):
                exporter.scrape_when(lambda page: page.value("gpu_gl_frames_total", process="twins") == count)

            with GlProgram(self.folder / "twins", self.driver(), frames=10):
                with GlProgram(self.folder / "twins", self.driver(), frames=30):
                    frames_reach(40)
            with GlProgram(self.folder / "twins", self.driver(), frames=2):
                frames_reach(42)

    def test_only_global_queries_are_sampled_by_the_exporter(self):
        flags = ("--collector.intel_gl", "--sample.interval=50ms")
        with Exporter(*flags, environment=self.driver()) as exporter:
            exporter.wait_for_log("context scope only")
            self.assertEqual([s for s in exporter.scrape().samples if s.name.startswith("gpu_gl")], [])
        with Exporter(*flags, environment=self.driver(scope=1)) as exporter:
            page = exporter.scrape_when(lambda p: p.value("gpu_gl_measured_frames_total"))
        self.assertGreaterEqual(page.value("gpu_gl_events_total", process="(all)", query=RENDER, counter="Pixels"), 20)

    def test_gl_counters_lists_units_descriptions_and_scope(self):
        listing = run("gl-counters", environment=self.driver(scope=1)).stdout
        for text in (f"{PIPELINE} (scope: context only)", f"{RENDER} (scope: global)",
                     "Busy [percent] as gpu_gl_active_seconds_total\n      Text. Unit: percent."):
            self.assertIn(text, listing)
        self.assertNotIn("Intel_Raw", listing)
        result = run("gl-counters", environment=fake_driver("/dev/null"))
        self.assertEqual(result.returncode, 1)
        self.assertIn("no GPU here has GL_INTEL_performance_query", result.stderr)


if __name__ == "__main__":
    main()
