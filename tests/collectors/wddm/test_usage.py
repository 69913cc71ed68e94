"""Busy time and memory from PDH."""

import time

from fakes.nvidia import H100
from fakes.windows_machine import ADAPTER_SHARED, ADAPTER_VRAM, ENGINES, PROCESS_SHARED, PROCESS_VRAM, WindowsMachine, instance
from support.harness import TestCase, main

BUSY, IDLE, ENGINE, PROCESS = (f"gpu_{name}_seconds_total" for name in ("busy", "idle", "engine_busy", "process_busy"))
MEMORY = "gpu_process_memory_used_bytes"


class Usage(TestCase):
    def machine(self, script, bus=3, **nvidia):
        machine = WindowsMachine(self.folder, **nvidia)
        machine.add(1, bus)
        machine.set(script)
        return machine

    def test_the_device_is_as_busy_as_its_busiest_engine(self):
        engines = (instance(1, 21448023900, 101, 0, busy=0.35) + instance(1, 0, 102, 0, busy=0.45)
                   + instance(1, 0, 102, 1, "High Priority 3D", 0.38) + instance(1, 0, 101, 10, "Video Codec 0", 0.2)
                   + instance(2, 0, 101, 0, busy=1))
        with self.machine({ENGINES: engines}).exporter("--workloads.pid-label") as exporter:
            page = exporter.scrape_when(lambda p: (p.value(BUSY) or 0) > 3)
        passed = page.value(BUSY) + page.value(IDLE)
        self.assertAlmostEqual(page.value(BUSY) / passed, 0.8, delta=0.05)
        self.assertEqual(page.values("gpu_engine_capacity", "engine"), {"render": 2, "video": 1})
        for seconds, share in ((page.value(ENGINE, engine="render"), 1.18), (page.value(ENGINE, engine="video"), 0.2),
                               (page.value(PROCESS, pid="101", engine="render"), 0.35), (page.value(PROCESS, pid="102", engine="render"), 0.83)):
            self.assertAlmostEqual(seconds / page.value(BUSY), share / 0.8, delta=0.01)

    def test_totals_are_exact_as_processes_come_and_go(self):
        old = 21448023900
        machine = self.machine({ENGINES: instance(1, old, 101, 0)})
        with machine.exporter() as exporter:
            exporter.scrape_when(lambda p: p.value(ENGINE) == 0)
            for engines, total in (
                    (instance(1, old + 500_000, 101, 0), 0.05),
                    (instance(1, old + 500_000, 101, 0) + instance(1, 100_000, 102, 0), 0.06),  # born since
                    (instance(1, 5, 101, 0, status=0x800007D1) + instance(1, 200_000, 102, 0), 0.07),  # invalid for a while
                    (instance(1, old + 600_000, 101, 0), 0.08),
                    (instance(1, 100_000, 101, 0), 0.09),  # its pid is reused
                    (instance(1, 200_000, 101, 0) + instance(1, old, 103, 0), 0.1)):  # older than it can be
                machine.set({ENGINES: engines})
                page = exporter.scrape_when(lambda p: p.value(ENGINE) > total - 0.005)
                self.assertAlmostEqual(page.value(ENGINE), total)
            machine.set({ENGINES: ""})
            time.sleep(0.6)
            self.assertAlmostEqual(exporter.scrape().value(BUSY), 0.1)

    def test_the_adapters_memory_is_not_the_sum_of_its_processes(self):
        machine = self.machine({ADAPTER_VRAM: instance(1, 1000), ADAPTER_SHARED: instance(1, 70), PROCESS_SHARED: instance(1, 30, 101),
                                PROCESS_VRAM: instance(1, 900, 101) + instance(1, 800, 102) + instance(1, 5000, 103)})
        with machine.exporter("--workloads.pid-label") as exporter:
            page = exporter.scrape_when(lambda p: p.find(MEMORY))
        self.assertEqual(page.values("gpu_memory_used_bytes", "pool"), {"vram": 1000, "system": 70})
        self.assertEqual(page.values(MEMORY, "pid", pool="vram"), {"101": 900, "102": 800})
        self.assertEqual(page.values(MEMORY, "pid", pool="system"), {"101": 30})
        with machine.exporter("--no-workloads.enabled") as exporter:
            self.assertEqual(exporter.scrape_when(lambda p: p.find("gpu_memory_used_bytes")).find(MEMORY), [])

    def test_an_nvidia_gpu_has_nvmls_power_and_pdhs_processes(self):
        nvml = H100 | {"DriverModel": "0 0", "Compute": "777 5 0", "ProcessUtilization": "777 40 0 0"}
        machine = self.machine({ENGINES: instance(1, 0, 101, 0, "Cuda", 0.4), PROCESS_VRAM: instance(1, 900, 101)}, 0xA0, nvidia_gpus=1, answers=nvml)
        with machine.exporter("--workloads.pid-label") as exporter:
            page = exporter.scrape_when(lambda p: (p.value("gpu_process_estimated_energy_joules_total", pid="101") or 0) > 0)
        self.assertEqual(page.values("gpu_info", "gpu", model="NVIDIA H100 80GB HBM3"), {"0000:a0:00.0": 1})
        self.assertEqual((page.value("gpu_up"), page.value("gpu_power_limit_watts")), (1, 700))
        self.assertEqual((page.values(MEMORY, "pid"), list(page.values(PROCESS, "pid"))), ({"101": 900}, ["101"]))


if __name__ == "__main__":
    main()
