"""Real JVMs, running Sample.java."""

import functools
import subprocess
import sys
from pathlib import Path

from support.harness import BUILD, DEPS, REPOSITORY, Program

JDKS = {8: DEPS / "jdk8/bin", 17: next(Path("/usr/lib/jvm").glob("java-17-*/bin/javac"), Path("/usr/lib/jvm/java-17/bin/javac")).parent, 25: DEPS / "jdk25/bin"}


@functools.cache
def classes():
    folder = BUILD / "tests/java" / Path(sys.argv[0]).stem  # tests run side by side
    subprocess.run([JDKS[17] / "javac", "--release", "8", "-d", folder, REPOSITORY / "tests/fakes/Sample.java"], check=True)
    return folder


def jstat(release, option, target):
    header, values = subprocess.check_output([JDKS[release] / "jstat", option, str(target)], text=True).splitlines()
    return {name: float(value) for name, value in zip(header.split(), values.split()) if value != "-"}


def jmx_report(program):
    """What Sample.java has printed."""
    return {tuple(parts[:2]): int(parts[2]) for line in program.log().splitlines() if len(parts := line.split("|")) == 3}


class Jvm(Program):
    def __init__(self, release, *options, wrapper=()):
        opens = ["--add-exports=java.base/jdk.internal.perf=ALL-UNNAMED"] if release > 8 else []
        super().__init__([*wrapper, JDKS[release] / "java", "-Xmx96m", *opens, *options, "-Dpassword=SECRET", "-cp", classes(), "Sample", "--token=SECRET"])
        self.wait_for_log("ready")
        self.jmx = jmx_report(self)

    def stop(self):
        self.process.stdin.close()
        return self.process.wait(20)
