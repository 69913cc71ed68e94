"""A GPU for an installed gputally to serve."""

import tarfile

from fakes.sysfs import Card
from support.harness import DATA

VRAM_USED = 668274688  # as LACT reads the captured card; the fake has the same


def rx6900xt(folder):
    """A sysfs tree: the real card's capture, or a fake of it without the test data."""
    if (DATA / "linux/sysfs.tar.gz").exists():
        with tarfile.open(DATA / "linux/sysfs.tar.gz") as archive:
            archive.extractall(folder, [member for member in archive if "amd-rx6900xt/" in member.name])
    else:
        Card(folder / "amd-rx6900xt/sys", 0)
    return folder / "amd-rx6900xt/sys"
