"""What /proc says of a test's own processes."""

import contextlib
import ctypes
import os
import re
import time
from pathlib import Path


def children(pid):
    pids = (int(entry.name) for entry in Path("/proc").iterdir() if entry.name.isdigit())
    return [other for other in pids if status(other, "PPid") == str(pid)]


def status(pid, field):
    """The first word of a field; None once the process is gone."""
    with contextlib.suppress(OSError):
        found = re.search(rf"(?m)^{field}:\s*(\S+)", Path(f"/proc/{pid}/status").read_text())
        return found and found[1]


def is_running(pid):
    return status(pid, "State") not in (None, "Z", "X")


def thread_names(pid):
    names = []
    for task in Path(f"/proc/{pid}/task").iterdir():
        with contextlib.suppress(OSError):
            names.append((task / "comm").read_text().strip())
    return names


def with_helpers(program):
    return [program.process.pid, *children(program.process.pid)]


def cpu_seconds(program):
    """Helpers that have ended count too, in whole ticks of the kernel's clock."""
    ended = sum(map(int, Path(f"/proc/{program.process.pid}/stat").read_text().rpartition(")")[2].split()[13:15]))
    total = ended / os.sysconf("SC_CLK_TCK")
    for pid in with_helpers(program):
        clock = ctypes.c_int()
        if ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)) == 0:
            total += time.clock_gettime(clock.value)
    return total


def rss_mib(program):
    """Pages that a helper shares with its parent count twice."""
    return sum(int(status(pid, "VmRSS") or 0) for pid in with_helpers(program)) / 1024


def threads(program):
    return sum(int(status(pid, "Threads") or 0) for pid in with_helpers(program))
