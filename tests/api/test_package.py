"""The documented example builds against the installed library, and Java's tools read its file."""

import re
import subprocess
from pathlib import Path

from fakes.jvm import JDKS
from fakes.sysfs import write
from support.harness import BUILD, REPOSITORY, Exporter, Program, TestCase, eventually, main


class Package(TestCase):
    def build_example(self):
        manual = (REPOSITORY / "docs/perfdata.md").read_text()
        for language, file in (("cpp", "main.cpp"), ("cmake", "CMakeLists.txt")):
            write(self.folder / file, re.search(f"(?s)```{language}\n(.*?)```", manual)[1])
        for arguments in (["--install", BUILD, "--prefix", self.folder / "prefix"],
                          ["-S", self.folder, "-B", self.folder / "build", f"-DCMAKE_PREFIX_PATH={self.folder}/prefix"],
                          ["--build", self.folder / "build"]):
            subprocess.run(["cmake", *arguments], check=True, stdout=subprocess.DEVNULL)
        return self.folder / "build/example"

    def file_of(self, program):
        return eventually(lambda: next(Path("/tmp").glob(f"gputally_*/{program.process.pid}.*"), None))

    def test_the_example(self):
        example = self.build_example()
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
