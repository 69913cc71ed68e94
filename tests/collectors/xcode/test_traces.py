"""Shader-core traces, through a stand-in for Xcode's library."""

from fakes.sysfs import write
from fakes.xcode import archive, stream_data
from support.harness import BUILD, Exporter, TestCase, main, snapshot


class Traces(TestCase):
    def add(self, name, *traces):
        write(self.folder / f"{name}.gpuprofiler_raw/streamData", archive(stream_data()))
        for number, trace in enumerate(traces):
            write(self.folder / f"{name}.gpuprofiler_raw/Profiling_f_{number}.raw", trace)
        return f"--xcode.profiles={self.folder}", f"--xcode.trace-library={BUILD}/tests/libfake_shader_profiler.so"

    def test_counts_and_lifetimes_are_opt_in(self):
        flags = self.add("-a; $(b)", b"one", b"two")
        self.assertEqual(snapshot(*flags).find("gpu_shader_trace_events"), [])
        with Exporter(*flags, "--xcode.traces") as exporter:
            page = exporter.scrape_when(lambda p: p.find("gpu_shader_trace_events"))
        self.assertEqual(page.values("gpu_shader_trace_events", "kind"), {"kick": 4, "esl_clique": 2, "work_clique": 14})
        self.assertEqual(page.values("gpu_shader_trace_lifetime_seconds", "kind"), {"kick": 0.006, "esl_clique": 0.002})

    def test_a_crash_a_hang_or_an_error_loses_only_the_traces(self):
        causes = {"crash": "ended with signal", "hang": "longer than", "bad": "error 5"}
        for name in causes:
            flags = self.add(name, name.encode())
        with Exporter(*flags, "--xcode.traces", "--xcode.trace-timeout=3s", "--no-collector.drm") as exporter:
            page = exporter.scrape_when(lambda p: len(p.find("gputally_missing_info")) == 3)
            for name, cause in causes.items():
                exporter.wait_for_log(f"traces of {name}.*{cause}")
        self.assertEqual((len(page.find("gpu_shader_encoders")), page.find("gpu_shader_trace_events")), (3, []))


if __name__ == "__main__":
    main()
