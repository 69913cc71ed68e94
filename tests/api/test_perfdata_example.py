"""The documented example builds against the installed library, and Java's tools read its file."""

import subprocess
from pathlib import Path

from fakes.jvm import JDKS
from support.example import build_example, code_blocks, install
from support.harness import  Exporter, Program, TestCase, eventually, main


class Package(TestCase):
    def file_of(self, program):
        return eventually(lambda: next(Path("/tmp").glob(f"gputally_*/{program.process.pid}.*"), None))

    def test_the_example(self):
        source, project = (code_blocks("perfdata.md", language)[0] for language in ("cpp", "cmake"))
        example = build_example(self.folder, source, project, f"-DCMAKE_PREFIX_PATH={install(self.folder)}")
        with Program([example]) as killed:
            abandoned = self.file_of(killed)
            eventually(lambda: b"example.lines" in abandoned.read_bytes())
        with Program([example]) as program, Exporter("--collector.perfdata", "--sample.interval=100ms") as exporter:
            file, pid = self.file_of(program), str(program.process.pid)
            program.process.stdin.write(b"one\ntwo\n")
            program.process.stdin.flush()
            exporter.scrape_when(lambda page: page.value("perfdata_events_total", pid=pid, main="example", name="example.lines") == 2)
            self.assertFalse(abandoned.exists())
            self.assertIn("example.lines=2", subprocess.check_output([JDKS[17] / "jstat", "-snap", f"file://{file}"], text=True))
            self.assertNotIn(pid, subprocess.check_output([JDKS[17] / "jps", "-q"], text=True).split())
            program.process.stdin.close()
            program.process.wait(20)
            self.assertFalse(file.exists())


if __name__ == "__main__":
    main(needs_file=JDKS[17])
