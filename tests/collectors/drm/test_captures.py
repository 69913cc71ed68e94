"""sysfs trees from 15 real GPUs give what LACT, an independent reader, reports for them."""

import re
import tarfile
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fakes.sysfs import write
from support.harness import DATA, Exporter, eventually, main, snapshot

SENSORS = {"edge": "core", "pkg": "core", "(no label)": "core", "junction": "hotspot",
           "mem": "memory", "vram": "memory"}
# For a sleeping GT, LACT shows the requested clock.
ACTUAL_CORE_MHZ = {"intel-tigerlake-xe": 0, "intel-b580-xe": 0}
# LACT does not read these APUs' pp_dpm_mclk.
STARRED_MEMORY_MHZ = {"amd-vangogh": 687, "amd-phoenix": 400}


def rows(section):
    text = (DATA / "linux/expected.md").read_text().split(f"\n## {section}.")[1].split("\n## ")[0]
    return [[cell.strip() for cell in line.strip("|").split("|")]
            for line in text.splitlines() if re.match(r"\| (amd|intel)-", line)]


def number(cell, scale=1):
    return None if cell.strip() == "-" else float(cell) * scale


class Captures(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.root = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        with tarfile.open(DATA / "linux/sysfs.tar.gz") as archive:
            archive.extractall(cls.root)
        names = [row[0] for row in rows(1)]
        with ThreadPoolExecutor(4) as pool:
            pages = pool.map(lambda name: snapshot(f"--path.sysfs={cls.root}/{name}/sys"), names)
        cls.pages = dict(zip(names, pages))

    def check(self, page, expected, name, delta=1e-9, **labels):
        if expected is None:
            self.assertIsNone(page.value(name, **labels), name)
        else:
            self.assertAlmostEqual(page.value(name, **labels), expected, delta=delta, msg=name)

    def test_values_match_the_independent_reader(self):
        self.assertEqual(len(self.pages), 15)
        for name, ids, busy, vram, core, memory, power, cap, temperatures, rpm, pwm in rows(1):
            with self.subTest(name):
                page = self.pages[name]
                used, size = vram.split("/")
                self.check(page, 1, "gpu_up", gpu=ids.split()[0])
                self.check(page, 1, "gpu_info", vendor=name.split("-")[0])
                self.check(page, number(busy, 0.01), "gpu_utilization_ratio")
                self.check(page, number(used), "gpu_memory_used_bytes", pool="vram")
                self.check(page, number(size), "gpu_memory_size_bytes", pool="vram")
                self.check(page, number(str(ACTUAL_CORE_MHZ.get(name, core)), 1e6),
                           "gpu_clock_hertz", delta=999_999, domain="core")
                self.check(page, number(str(STARRED_MEMORY_MHZ.get(name, memory)), 1e6),
                           "gpu_clock_hertz", domain="memory")
                self.check(page, number(power.split("/")[0]), "gpu_power_watts")
                self.check(page, number(cap), "gpu_power_limit_watts")
                self.check(page, number(rpm), "gpu_fan_speed_rpm", fan="1")
                self.check(page, number(pwm, 1 / 255), "gpu_fan_speed_ratio", fan="1")
                for label, celsius in re.findall(r"([a-z(][a-z ()]*) (\d+)", temperatures):
                    self.check(page, int(celsius), "gpu_temperature_celsius", sensor=SENSORS.get(label, label))
                self.assertEqual(temperatures == "-", not page.find("gpu_temperature_celsius"))
                self.check(page, 0, "gputally_dropped_values_total", source="drm")
                self.assertEqual(page.find("gputally_missing_info", gpu=ids.split()[0]), [])

    def test_system_memory_and_serials(self):
        for name, values in rows(2):
            files = dict(re.findall(r"(\w+)=([\da-f]+)\b", values))
            page = self.pages[name]
            self.check(page, number(files.get("mem_info_gtt_used", "-")), "gpu_memory_used_bytes", pool="system")
            self.check(page, number(files.get("mem_info_gtt_total", "-")), "gpu_memory_size_bytes", pool="system")
            self.assertEqual(page.find("gpu_info")[0].labels.get("uuid"), files.get("unique_id"), name)

    def test_links(self):
        links = {"amd-hd7870-radeon": (3, 1), "amd-rx580": (3, 16), "amd-vega56": (3, 16),
                 "amd-rx5700xt": (3, 16), "amd-rx6900xt": (4, 16), "amd-rx7600s": (4, 8), "amd-rx9070": (4, 16)}
        for name, page in self.pages.items():
            self.assertEqual((page.value("gpu_pcie_link_generation"), page.value("gpu_pcie_link_width")),
                             links.get(name, (None, None)), name)

    def test_traps(self):
        laptop = self.pages["amd-rx7600s"]
        self.check(laptop, 0, "gpu_throttled_seconds_total", reason="thermal")
        self.assertNotIn(0, [s.value for s in laptop.find("gpu_temperature_celsius")])
        self.check(laptop, 1841e6, "gpu_clock_max_hertz", domain="core")
        arc = self.pages["intel-b580-xe"]
        self.assertEqual(len(arc.find("gpu_temperature_celsius")), 16)
        self.check(arc, 56, "gpu_temperature_celsius", sensor="vram_ch_9")
        self.check(self.pages["amd-phoenix"], 0.585, "gpu_rail_power_watts", rail="graphics")
        self.check(self.pages["amd-rx6900xt"], 1, "gpu_info", model="AMD Radeon RX 6900 XT")
        self.assertIn("Arc A380", self.pages["intel-a380-i915"].find("gpu_info")[0].labels["model"])
        for name, page in self.pages.items():
            self.assertEqual(name.startswith("intel") or "radeon" in name, not page.find("gpu_busy_seconds_total"))

    def test_intel_energy_counts_from_the_channel_that_moves(self):
        for name, file in {"intel-a380-i915": "energy1_input", "intel-b580-xe": "energy1_input",
                           "intel-b580-xe-6.16": "energy2_input"}.items():
            (path,) = (self.root / name).glob(f"sys/devices/*/*/hwmon/*/{file}")
            with Exporter(f"--path.sysfs={self.root}/{name}/sys") as exporter:
                self.check(exporter.scrape(), 0, "gpu_energy_joules_total")
                write(path, int(path.read_text()) + 25_000_000)
                self.assertEqual(eventually(lambda: exporter.scrape().value("gpu_energy_joules_total")), 25)


if __name__ == "__main__":
    main(needs_data="linux/sysfs.tar.gz")
