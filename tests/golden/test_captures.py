"""Whole pages of real machines. The collectors' own tests check their figures against other readers."""

import tarfile
from pathlib import Path

from fakes.nvidia_capture import machine_from, reports
from pages import GoldenCase
from support.harness import DATA, Exporter, main


class Captures(GoldenCase):
    def test_amd_and_intel(self):
        with tarfile.open(DATA / "linux/sysfs.tar.gz") as archive:
            archive.extractall(self.folder)
        trees = sorted(self.folder.glob("*/sys"))
        self.assertEqual(len(trees), 16)
        # One name for every card, so that the page does not depend on this system's databases.
        names = self.folder / "pci.ids"
        devices = "".join(f"\t{device:04x}  GPU\n" for device in range(0x10000))
        names.write_text(f"1002  AMD\n{devices}8086  Intel\n{devices}")
        (self.folder / "proc").mkdir()
        for tree in trees:
            with self.subTest(tree.parent.name), Exporter(f"--path.sysfs={tree}", f"--path.procfs={self.folder}/proc", f"--path.pci-ids={names}",
                                                          "--path.amdgpu-ids=/dev/null", "--no-collector.nvml", "--sample.interval=100ms") as exporter:
                self.check(tree.parent.name, exporter)

    def test_nvidia(self):
        for name, gpus in reports():
            with self.subTest(name), machine_from(self.folder / name, gpus).exporter() as exporter:
                self.check("nvidia-" + Path(name).stem.split("__nvidia-")[-1].replace("__", "-"), exporter)

    def test_xcode(self):
        with Exporter(f"--xcode.profiles={DATA}/apple/xcode", "--no-collector.nvml", "--no-collector.drm") as exporter:
            self.check("apple-xcode", exporter)


if __name__ == "__main__":
    main(needs_data="linux/sysfs.tar.gz")
