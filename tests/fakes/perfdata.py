"""PerfData files, and made-up processes that map them."""

import os
import struct

from fakes.procfs import add_process
from fakes.sysfs import write

NONE, BYTES, TICKS, EVENTS, STRING, HERTZ = range(1, 7)
CONSTANT, MONOTONIC, VARIABLE = range(1, 4)


def entry(name, value, units=NONE, variability=VARIABLE, order="<"):
    name = name.encode() if isinstance(name, str) else name
    is_text = isinstance(value, str)
    data = value.encode() + b"\0" if is_text else struct.pack(order + "q", value)
    offset = (20 + len(name) + 8) // 8 * 8
    length = offset + (len(data) + 7) // 8 * 8
    head = struct.pack(order + "3IcBBBI", length, 20, len(data) if is_text else 0, b"B" if is_text else b"J", 0,
                       STRING if is_text else units, variability, offset)
    return ((head + name).ljust(offset, b"\0") + data).ljust(length, b"\0")


def perfdata(*entries, order="<", count=None):
    body = b"".join(entries)
    prologue = struct.pack(order + "4s4B2Iq2I", b"\xca\xfe\xc0\xc0", order == "<", 2, 0, 1, 32 + len(body), 0, 0, 32,
                           len(entries) if count is None else count)
    return (prologue + body).ljust(4096, b"\0")


def add_publisher(procfs, pid, contents, own_pid=1, uid=None, cgroup="0::/"):
    """A process in a container. Returns its file."""
    add_process(procfs, pid, "app", cgroup)
    file = procfs / f"{pid}/root/tmp/hsperfdata_app/1"
    write(file, contents)
    write(procfs / f"{pid}/status", f"Uid:\t7\t{os.geteuid() if uid is None else uid}\t7\t7\nNSpid:\t{pid}\t{own_pid}")
    write(procfs / f"{pid}/maps", f"7f00-7f08 rw-s 00000000 00:2f {file.stat().st_ino}    /tmp/hsperfdata_app/1")
    return file
