"""gpu_metrics is read at the offsets that the compiler gives for the kernel's structs."""

import csv
import struct
import time
from collections import defaultdict

from fakes.sysfs import Card
from support.harness import DATA, Exporter, TestCase, main, snapshot

# The kernel's field, the raw value to store, and the series and value that must result.
TEMPERATURE, CLOCK = "gpu_temperature_celsius", "gpu_clock_hertz"
BOTH = [("current_gfxclk", 1700, CLOCK, {"domain": "core"}, 1.7e9),
        ("current_uclk", 900, CLOCK, {"domain": "memory"}, 9e8)]
DISCRETE = BOTH + [
    ("temperature_edge", 41, TEMPERATURE, {"sensor": "core"}, 41),
    ("temperature_hotspot", 42, TEMPERATURE, {"sensor": "hotspot"}, 42),
    ("temperature_mem", 43, TEMPERATURE, {"sensor": "memory"}, 43),
    ("temperature_vrgfx", 44, TEMPERATURE, {"sensor": "vr_core"}, 44),
    ("temperature_vrsoc", 45, TEMPERATURE, {"sensor": "vr_soc"}, 45),
    ("temperature_vrmem", 46, TEMPERATURE, {"sensor": "vr_memory"}, 46),
    ("average_gfx_activity", 47, "gpu_utilization_ratio", {}, 0.47),
    ("average_umc_activity", 0, "gpu_memory_busy_seconds_total", {}, 0),
    ("average_mm_activity", 0, "gpu_engine_capacity", {}, 1),
    ("vcn_activity", 0, "gpu_engine_capacity", {}, 1),
    ("average_socket_power", 300, "gpu_power_watts", {}, 300),
    ("curr_socket_power", 300, "gpu_power_watts", {}, 300),
    ("current_fan_speed", 1500, "gpu_fan_speed_rpm", {}, 1500),
    ("pcie_link_width", 8, "gpu_pcie_link_width", {}, 8),
    ("pcie_link_speed", 160, "gpu_pcie_link_generation", {}, 4),
    ("pcie_replay_count_acc", 7, "gpu_pcie_replays_total", {}, 7)]
APU = BOTH + [
    ("temperature_gfx", 4150, TEMPERATURE, {"sensor": "core"}, 41.5),
    ("temperature_soc", 4250, TEMPERATURE, {"sensor": "soc"}, 42.5),
    ("average_gfx_activity", 4700, "gpu_utilization_ratio", {}, 0.47),
    ("average_socket_power", 15000, "gpu_power_watts", {}, 15),
    ("average_gfx_power", 6000, "gpu_rail_power_watts", {}, 6),
    ("average_gfxclk_frequency", 1700, CLOCK, {"domain": "core"}, 1.7e9)]
RESIDENCIES = {"ppt": "power", "prochot": "thermal", "socket_thm": "thermal", "vr_thm": "thermal",
               "hbm_thm": "thermal"}


def read_layouts():
    layouts = defaultdict(dict)
    with open(DATA / "linux/gpu_metrics/layouts.tsv") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            if row["struct"].startswith("gpu_metrics_v"):
                layouts[tuple(map(int, row["struct"][13:].split("_")))][row["field"]] = row
    return layouts


def table(version, layout, values):
    size = int(layout["common_header"]["struct_size"])
    data = bytearray(size.to_bytes(2, "little") + bytes(version) + b"\xff" * (size - 4))
    for field, value in values.items():
        if row := layout.get(field):
            offset, width = int(row["offset"]), int(row["element_size"])
            data[offset:offset + width] = value.to_bytes(width, "little")
    return {"gpu_metrics": bytes(data)}


class Layouts(TestCase):
    def test_gauges_of_every_version(self):
        layouts = read_layouts()
        self.assertEqual(len(layouts), 15)
        cases = []
        for version, layout in layouts.items():
            fields = [f for f in (DISCRETE if version[0] == 1 else APU) if f[0] in layout]
            values = {field: raw for field, raw, *_ in fields} | {"indep_throttle_status": 1}
            cases.append((version, fields, Card(self.folder, len(cases), table(version, layout, values))))
        page = snapshot(f"--path.sysfs={self.folder}")
        for version, fields, card in cases:
            for field, _, name, labels, expected in fields:
                self.assertEqual(page.value(name, gpu=card.address, **labels), expected, (version, field))
            self.assertEqual(bool(page.value("gpu_throttled_seconds_total", gpu=card.address, reason="power")),
                             "indep_throttle_status" in layouts[version], version)

    def test_counters_of_instinct_versions(self):
        layouts = {v: layout for v, layout in read_layouts().items() if "xgmi_read_data_acc" in layout}
        self.assertEqual(len(layouts), 5)

        def counters(step, residency):
            return {"energy_accumulator": 65536 * (1 + 9 * step), "xgmi_read_data_acc": 2 * step,
                    "xgmi_write_data_acc": 3 * step, "accumulation_counter": 1000 * step,
                    f"{residency}_residency_acc": 500 * step}

        cases = [(version, residency) for version in layouts for residency in RESIDENCIES]
        cards = [Card(self.folder, i, table(v, layouts[v], counters(0, r))) for i, (v, r) in enumerate(cases)]
        with Exporter(f"--path.sysfs={self.folder}") as exporter:
            exporter.scrape()
            for card, (version, residency) in zip(cards, cases):
                card.set(table(version, layouts[version], counters(1, residency)))
            time.sleep(0.3)  # scrapes share a read for 250 ms
            page = exporter.scrape()
        for card, (version, residency) in zip(cards, cases):
            self.assertEqual([page.value(f"gpu_{name}_total", gpu=card.address) for name in
                              ("energy_joules", "link_received_bytes", "link_transmitted_bytes")],
                             [9, 2048, 3072], version)
            throttled = page.value("gpu_throttled_seconds_total", gpu=card.address, reason=RESIDENCIES[residency])
            self.assertEqual(bool(throttled), version >= (1, 6), (version, residency))

    def test_each_partitions_block(self):
        blocks = defaultdict(dict)
        with open(DATA / "linux/gpu_metrics/layouts.tsv") as file:
            for row in csv.DictReader(file, delimiter="\t"):
                if row["struct"].startswith("amdgpu_xcp_metrics"):
                    blocks[row["struct_size"]][row["field"]] = int(row["offset"])
        layouts = {version: layout for version, layout in read_layouts().items() if "xcp_stats" in layout}
        self.assertEqual(len(layouts), 3)
        cards = []
        for version, layout in layouts.items():
            data = bytearray(table(version, layout, {"num_partition": 2})["gpu_metrics"])
            size = layout["xcp_stats"]["element_size"]
            for partition in range(2):
                start = int(layout["xcp_stats"]["offset"]) + partition * int(size)
                struct.pack_into("<4I", data, start + blocks[size]["gfx_busy_inst"], *[100 * partition] * 4)
                struct.pack_into("<2H", data, start + blocks[size]["vcn_busy"], 10, 20)
            cards.append(Card(self.folder, len(cards), {"gpu_metrics": bytes(data), "current_compute_partition": "DPX"}))
        page = snapshot(f"--path.sysfs={self.folder}")
        for card in cards:
            self.assertEqual(page.value("gpu_engine_capacity", gpu=card.address, engine="video"), 4)
            busy = page.values("gpu_partition_busy_seconds_total", "partition", gpu=card.address)
            self.assertEqual({partition: seconds > 0 for partition, seconds in busy.items()}, {"0": False, "1": True})

    def test_real_tables_give_what_mangohud_expects(self):
        discrete, apu, invalid = (
            Card(self.folder, i, {"gpu_metrics": (DATA / f"linux/gpu_metrics/{name}.bin").read_bytes()}).address
            for i, name in enumerate(("dgpu-v1.3", "apu-v2.2", "invalid")))
        page = snapshot(f"--path.sysfs={self.folder}")

        def values(gpu, name):
            return [s.value for s in page.find(name, gpu=gpu)]

        def throttled(gpu):
            return [s.labels["reason"] for s in page.find("gpu_throttled_seconds_total", gpu=gpu) if s.value]

        self.assertEqual(values(discrete, "gpu_utilization_ratio") + values(discrete, "gpu_power_watts"), [0.64, 33])
        self.assertEqual(values(discrete, CLOCK), [2165e6, 1000e6])
        self.assertEqual(page.value(TEMPERATURE, gpu=discrete, sensor="core"), 36)
        self.assertEqual(throttled(discrete), [])
        self.assertEqual(values(apu, "gpu_rail_power_watts"), [6.161])
        self.assertEqual(values(apu, CLOCK), [1040e6, 687e6])
        self.assertEqual(page.value(TEMPERATURE, gpu=apu, sensor="core"), 81.75)
        self.assertEqual(throttled(apu), ["power"])
        self.assertEqual({s.name for s in page.samples if s.labels.get("gpu") == invalid and s.name[:4] == "gpu_"},
                         {"gpu_info", "gpu_health_level", "gpu_up", "gpu_suspended"})


if __name__ == "__main__":
    main(needs_data="linux/gpu_metrics")
