"""Published fdinfo of every driver, and a real MI308X's KFD topology, give the worked-out results."""

import re
import tarfile

from fakes.procfs import add_process
from fakes.sysfs import Card, list_in_drm, write
from support.harness import DATA, Exporter, TestCase, main

# Memory by pool, and busy seconds by engine.
EXPECTED = {
    "amdgpu-both-key-sets": ({"vram": 557494272, "system": 23068672}, {"render": 39.456116802}),
    "amdgpu-drm-memory-keys": ({"vram": 2117632, "system": 8388608}, {"render": 0.107322799}),
    "amdgpu-5.15-legacy": ({"vram": 17608704, "system": 6291456}, {}),
    "i915-engines-only": ({}, {"render": 9.288864723, "copy": 2.035071108, "video": 0, "enhance": 0}),
    "i915-with-memory": ({"system": 6189056}, {"render": 0.000346249, "copy": 0, "video": 0, "enhance": 0}),
    "xe": ({"vram": 24567808, "system": 196608}, {"render": 0, "copy": 0, "video": 0, "enhance": 0, "compute": 0}),
    "panfrost": ({"system": 37371904}, {"render": 1.84658488, "tiler": 0.071932239}),
    "panthor": ({"system": 16875520}, {"render": 111.11095275}),
    "v3d": ({"system": 15532032}, {"render": 0.154563573, "tiler": 0.004916187, "copy": 0.000010574, "compute": 0}),
}
MEMORY = "gpu_process_memory_used_bytes"


class Samples(TestCase):
    def exporter(self, root):
        (root / "proc").mkdir(exist_ok=True)
        return Exporter(f"--path.sysfs={root}/sys", f"--path.procfs={root}/proc", "--sample.interval=50ms")

    def run_sample(self, name):
        text = (DATA / f"linux/fdinfo/{name}.txt").read_text()
        slot = re.search(r"pdev:\s*(\S+)", text)
        device = self.folder / name / "sys/devices" / (slot[1] if slot else "1000.gpu")
        write(device / "uevent", "DRIVER=" + name.split("-")[0])
        list_in_drm(self.folder / name / "sys", 0, device)
        with self.exporter(self.folder / name) as exporter:
            exporter.scrape_when(lambda page: page.find("gputally_unreadable_processes"))
            add_process(self.folder / name / "proc", 10, "app", files={3: ("/dev/dri/renderD128", text)})
            return exporter.scrape_when(lambda page: any("process" in sample.labels for sample in page.samples))

    def test_each_sample(self):
        self.assertEqual({path.stem for path in (DATA / "linux/fdinfo").iterdir()}, set(EXPECTED))
        pages = {name: self.run_sample(name) for name in EXPECTED}
        for name, page in pages.items():
            self.assertEqual((page.values(MEMORY, "pool"), page.values("gpu_process_busy_seconds_total", "engine")), EXPECTED[name], name)
        self.assertEqual(pages["i915-engines-only"].value("gpu_engine_capacity", engine="video"), 2)
        self.assertEqual(pages["xe"].value("gpu_engine_capacity", engine="compute"), 4)

    def test_partitions_belong_to_their_gpu(self):
        with tarfile.open(DATA / "linux/sysfs.tar.gz") as archive:
            archive.extractall(self.folder, [m for m in archive if "amd-mi308x-kfd-only" in m.name])
        root = self.folder / "amd-mi308x-kfd-only"
        for bus in (0x0A, 0x80):
            Card(root / "sys", bus - 1, {})
        for bit, gpu_id in enumerate((24248, 41657, 59065, 2236, 22879, 42334, 57694, 3931)):
            write(root / f"sys/class/kfd/kfd/proc/10/vram_{gpu_id}", 1 << bit)
        with self.exporter(root) as exporter:
            page = exporter.scrape_when(lambda p: len(p.find(MEMORY)) == 2)
        self.assertEqual(page.values(MEMORY, "gpu"), {"0000:0a:00.0": 0x0F, "0000:80:00.0": 0xF0})


if __name__ == "__main__":
    main(needs_data="linux/fdinfo")
