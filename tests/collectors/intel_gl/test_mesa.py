"""The preloaded library on Debian's real Mesa: iris over a stubbed kernel, and llvmpipe."""

import os
from pathlib import Path

from fakes.gl_program import IRIS, PIPELINE, RENDER, GlProgram, mesa_iris
from support.harness import Exporter, TestCase, main


class Mesa(TestCase):
    def measured(self, name, environment):
        with GlProgram(self.folder / name, mesa_iris(self.folder) | environment) as program, Exporter("--collector.perfdata") as exporter:
            self.assertIn("Intel(R) Xe Graphics (TGL GT2)", program.log())
            page = exporter.scrape_when(lambda p: p.find("gpu_gl_frames_total", process=name))
        self.assertEqual(page.value("gpu_gl_frames_total", process=name), 40)
        self.assertEqual(len(page.find("gpu_gl_events_total", process=name, query=PIPELINE)), 20)
        return set(page.values("gpu_gl_measured_frames_total", "query", process=name))

    def test_iris_gives_pipeline_statistics_and_for_root_the_render_set(self):
        self.assertEqual(self.measured("iris", {}), {PIPELINE, RENDER} if os.geteuid() == 0 else {PIPELINE})

    def test_iris_with_the_stream_taken_leaves_no_error(self):
        for threads in "01":  # the refusal comes at once, or late
            self.assertEqual(self.measured("iris-busy" + threads, {"FAKE_I915_BUSY": "1", "GALLIUM_THREAD": threads}), {PIPELINE})

    def test_on_llvmpipe_it_does_nothing(self):
        with GlProgram(self.folder / "soft", {"LIBGL_ALWAYS_SOFTWARE": "1", "MESA_SHADER_CACHE_DISABLE": "true"}) as program:
            if "llvmpipe" not in program.log():
                self.skipTest("the first EGL device is a real GPU")
            self.assertNotIn("/gputally_", Path(f"/proc/{program.process.pid}/maps").read_text())


if __name__ == "__main__":
    main(needs_file=IRIS)
