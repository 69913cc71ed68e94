"""What /proc says of a test's own processes."""

import contextlib
import re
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
