"""Processes in a folder that stands in for /proc."""

import shutil

from fakes.sysfs import write


def add_process(procfs, pid, name, cgroup="0::/", files=None, parent=0, uid=None, arguments=(), environment=None):
    """`files` maps a descriptor to its target and its fdinfo. The process appears in one step."""
    folder = procfs / ".starting"
    write(folder / "stat", f"{pid} ({name}) S {parent}" + " 0" * 17 + f" {pid} 0 0")
    write(folder / "cgroup", cgroup)
    if uid is not None:
        write(folder / "status", f"Name:\t{name}\nUid:\t{uid}\t{uid}\t{uid}\t{uid}")
    if arguments:
        (folder / "cmdline").write_text("".join(f"{word}\0" for word in arguments))
    if environment:
        (folder / "environ").write_text("".join(f"{key}={value}\0" for key, value in environment.items()))
    (folder / "fd").mkdir()
    for descriptor, (target, fdinfo) in (files or {}).items():
        (folder / f"fd/{descriptor}").symlink_to(target)
        write(folder / f"fdinfo/{descriptor}", fdinfo)
    folder.rename(procfs / str(pid))


def end_process(procfs, pid):
    """All its files go in one step, as in the kernel."""
    shutil.rmtree((procfs / str(pid)).rename(procfs / ".ending"))


def add_pod(logs, number, namespace, pod):
    """Returns the cgroup of the pod's container."""
    container, uid = f"{number:064x}", f"{number:08x}-0000-4000-8000-000000000000"
    write(logs / f"containers/{pod}_{namespace}_main-{container}.log", "")
    return f"0::/kubepods/burstable/pod{uid}/{container}"
