"""Which adapters are GPUs, and D3DKMT's sensors."""

from fakes.windows_machine import ADAPTER_VRAM, DISPLAYS, ENGINES, INDIRECT, RENDERS, SOFTWARE, WindowsMachine, fields, instance
from support.harness import TestCase, main

GPU = "0000:03:00.0"


class Adapters(TestCase):
    def setUp(self):
        super().setUp()
        self.machine = WindowsMachine(self.folder)

    def test_sensors(self):
        self.machine.add(7, 3, "Arc™ 𝔸770", (0x8086, 0x56A0), info={
            "3.0": fields({0: 16 << 30, 16: 32 << 30}, 8), "25.0": fields({4: 6}), "25.1": fields({4: 1}),
            "61.0": fields({8: 5}), "61.1": fields({8: 2_100_000_000, 16: 2_400_000_000, 32: 1050}, 8),
            "62.0": fields({8: 2_187_000_000, 48: 1500, 52: 875, 56: 635}), "63.0": fields({24: 3000})})
        self.machine.add(8, 4, info={"25.0": fields({4: 1}), "61.0": "", "62.0": "", "63.0": ""})
        with self.machine.exporter() as exporter:
            page = exporter.scrape_when(lambda p: len(p.find("gpu_up")) == 2 and p.find("gpu_temperature_celsius"))
        self.assertEqual(page.value("gpu_info", gpu=GPU, model="Arc™ 𝔸770", vendor="intel", driver="wddm"), 1)
        self.assertEqual(page.values("gpu_memory_size_bytes", "pool"), {"vram": 16 << 30, "system": 32 << 30})
        self.assertEqual(page.values("gpu_clock_hertz", "domain"), {"core": 2.1e9, "memory": 2.187e9})
        self.assertEqual([page.value(f"gpu_{name}") for name in ("temperature_celsius", "clock_max_hertz", "voltage_volts",
                                                                 "fan_speed_rpm", "fan_speed_ratio", "power_watts")],
                         [63.5, 2.4e9, 1.05, 1500, 0.5, None])

    def test_software_adapters_and_virtual_displays_are_no_gpus(self):
        self.machine.add(12889146, 3, "Quadro RTX 4000", kind=RENDERS | DISPLAYS | INDIRECT)
        self.machine.add(5, -1, "Meta Virtual Monitor", kind=DISPLAYS)
        self.machine.add(6, -1, kind=RENDERS | SOFTWARE)
        self.machine.add(7, 0, ids=(0x1414, 0x8C), info={"15.0": None})
        self.machine.add(24084, 3, "Quadro RTX 4000")
        self.machine.set({ADAPTER_VRAM: instance(12889146, 1) + instance(5, 2) + instance(24084, 2941394944)})
        with self.machine.exporter() as exporter:
            page = exporter.scrape_when(lambda p: p.find("gpu_memory_used_bytes"))
        self.assertEqual(page.values("gpu_up", "gpu"), {GPU: 1})
        self.assertEqual(page.values("gpu_memory_used_bytes", "gpu"), {GPU: 2941394944})

    def test_one_adapters_fault_leaves_the_others(self):
        self.machine.add(1, 1)
        self.machine.add(2, 0, info=dict.fromkeys(("6.0", "8.0", "15.0", "31.0")))  # a vGPU that answers nothing
        self.machine.add(3, 3, info={"8.0": None})
        self.machine.add(4, 4, info={"62.0": "hang"})
        self.machine.set({"1.Open": None, ADAPTER_VRAM: instance(2, 500)})
        with self.machine.exporter() as exporter:
            page = exporter.scrape_when(lambda p: p.find("gpu_memory_used_bytes") and p.value("gpu_up", gpu="0000:04:00.0") == 0)
        self.assertEqual(page.values("gpu_up", "gpu"), {"wddm-0": 1, GPU: 1, "0000:04:00.0": 0})
        self.assertEqual(page.values("gpu_memory_used_bytes", "gpu"), {"wddm-0": 500})
        self.assertEqual(page.value("gpu_info", gpu=GPU, model="1002:744c"), 1)

    def test_a_new_luid_is_the_same_gpu(self):
        self.machine.add(1, 3)
        self.machine.set({ENGINES: instance(1, pid=9, node=0, busy=0.5)})
        with self.machine.exporter() as exporter:
            exporter.scrape_when(lambda p: (p.value("gpu_busy_seconds_total") or 0) > 0.2)
            self.machine.remove(1)
            self.machine.set({ENGINES: ""})
            before = exporter.scrape_when(lambda p: p.value("gpu_up") == 0).value("gpu_busy_seconds_total")
            self.machine.add(2, 3)
            self.machine.set({ENGINES: instance(2, pid=9, node=0, busy=0.5)})
            page = exporter.scrape_when(lambda p: p.value("gpu_up") == 1 and (p.value("gpu_busy_seconds_total") or 0) > before + 0.5)
        self.assertEqual(page.values("gpu_up", "gpu"), {GPU: 1})

    def test_without_pdh_or_adl_the_sensors_remain(self):
        self.machine.add(1, 3, info={"62.0": fields({56: 500})})
        self.machine.set({ENGINES: None})
        (self.folder / "atiadlxx.dll").unlink()
        with self.machine.exporter() as exporter:
            page = exporter.scrape_when(lambda p: p.find("gputally_missing_info") and p.find("gpu_temperature_celsius"))
            self.assertIn("no GPU counters", exporter.log())
        self.assertEqual([page.value("gpu_up"), page.value("gpu_busy_seconds_total"), page.value("gputally_source_up", source="adl")], [1, None, 1])


if __name__ == "__main__":
    main()
