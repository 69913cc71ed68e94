"""What the nvml collector makes of the driver's answers."""

import time

from case import TRAILING, NvmlCase
from fakes.nvidia import H100, MIB, NvidiaMachine, address
from fakes.sysfs import list_in_drm
from support.harness import main


class Values(NvmlCase):
    def test_totals_grow_at_the_drivers_rates(self):
        machine = NvidiaMachine(self.folder, 1, H100 | {
            "Field.74.0": "rate 250000000", "Field.269.0": "rate 500000000", "Field.270.0": "rate 400000000",
            "CurrentClocksEventReasons": 0x1 | 0x2 | 0x4 | 0x8 | 0x40})
        with machine.exporter() as exporter:
            assert_rate = self.watch(exporter)
        assert_rate(300.5, "gpu_energy_joules_total")
        assert_rate(0.1, "gpu_memory_busy_seconds_total")
        assert_rate(0.2, "gpu_engine_busy_seconds_total", engine="encode")
        for reason, share in {"power": 0.25, "thermal": 0.5, "setting": 1, "brake": 0, "other": 0}.items():
            assert_rate(share, "gpu_throttled_seconds_total", reason=reason)
        for name, share in {"sm_active": 0.04, "sm_occupancy": 0.06, "dram_active": 0.2}.items():
            assert_rate(share, f"gpu_{name}_seconds_total", trails=TRAILING)
        for pipe, share in {"tensor": 0.1, "fp64": 0.22, "fp32": 0.24, "fp16": 0.26}.items():
            assert_rate(share, "gpu_pipe_active_seconds_total", trails=TRAILING, pipe=pipe)
        assert_rate(40 * MIB, "gpu_pcie_transmitted_bytes_total", trails=TRAILING)
        assert_rate(1024_000, "gpu_link_received_bytes_total", link="17")

    def test_each_driver_is_asked_for_its_own_throttle_fields(self):
        """Elsewhere the same numbers are settings of power smoothing, which stand still."""
        for version, first in (("570.86.15", None), ("575.57.08", 251), ("580.65.06", 251), ("580.82.07", 269), ("595.80", 269)):
            fields = {f"Field.{number}.0": 1 for number in (251, 252, 253, 269, 270, 271)}
            fields |= {f"Field.{first}.0": "rate 500000000", f"Field.{first + 2}.0": "rate 250000000"} if first else {}
            machine = NvidiaMachine(self.folder / version, 1, H100 | fields | {"CurrentClocksEventReasons": 0x20 | 0x80})
            machine.set({"system.DriverVersion": version})
            with self.subTest(version), machine.exporter() as exporter:
                assert_rate = self.watch(exporter, seconds=1)
                assert_rate(0.5 if first else 1, "gpu_throttled_seconds_total", reason="thermal")
                assert_rate(0.25 if first else 1, "gpu_throttled_seconds_total", reason="brake")

    def test_a_cap_that_never_shows_is_not_believed_and_hardware_heat_counts_on_old_drivers(self):
        machine = NvidiaMachine(self.folder, 1, H100 | {"Field.74.0": "rate 500000000", "ViolationStatus.1": 5, "JpgUtilization": 30,
                                                        "CurrentClocksEventReasons": 0x8 | 0x40})
        machine.set({"system.DriverVersion": "550.54.15"})
        with machine.exporter() as exporter:
            assert_rate = self.watch(exporter, seconds=1)
        assert_rate(0, "gpu_throttled_seconds_total", reason="power")
        assert_rate(1, "gpu_throttled_seconds_total", trails=TRAILING, reason="thermal")
        assert_rate(0.3, "gpu_engine_busy_seconds_total", engine="jpeg")

    def test_36_links_and_a_fan_past_its_nominal_speed(self):
        links = {f"NvLinkState.{link}": 1 for link in range(36)}
        with NvidiaMachine(self.folder, 1, H100 | links | {"Field.91.0": 36, "FanSpeed": 150}).exporter() as exporter:
            page = exporter.scrape_when(lambda p: p.find("gpu_link_up"))
        self.assertEqual((len(page.find("gpu_link_up")), page.value("gpu_fan_speed_ratio")), (36, 1.5))

    def test_bursts_between_ticks_count_and_a_dry_history_falls_back_to_ticks(self):
        machine = NvidiaMachine(self.folder, 1, H100 | {"UtilizationRates": "0 0", "Samples.1": "90 0 0"})
        with machine.exporter() as exporter:
            self.watch(exporter)(0.3, "gpu_busy_seconds_total", trails=TRAILING)
            self.assertEqual(exporter.scrape().value("gpu_utilization_peak_ratio"), 0.9)
            machine.set({"*.UtilizationRates": "70 0", "*.Samples.1": "error 6"})
            time.sleep(2)
            self.watch(exporter)(0.7, "gpu_busy_seconds_total")

    def test_health(self):
        machine = NvidiaMachine(self.folder, 1, H100 | {"Field.230.0": 4, "NvLinkState.3": 0, "RetiredPages.1": 6})
        with machine.exporter() as exporter:
            page = exporter.scrape_when(lambda p: p.find("gpu_link_up"))
        self.assertEqual(page.values("gpu_memory_errors_total", "severity"), {"correctable": 0, "uncorrectable": 1})
        self.assertEqual(page.value("gpu_memory_lifetime_errors_total", severity="uncorrectable"), 11)
        self.assertEqual(page.values("gpu_memory_remapped_rows_total", "severity"), {"correctable": 2, "uncorrectable": 1})
        self.assertEqual((page.value("gpu_memory_row_remap_pending"), page.value("gpu_memory_row_remap_failed")), (1, 0))
        self.assertEqual(page.values("gpu_memory_retired_pages_total", "severity"), {"uncorrectable": 6})
        self.assertEqual(page.values("gpu_recovery_action_info", "action"), {"drain_and_reset": 1})
        self.assertEqual([link for link, up in page.values("gpu_link_up", "link").items() if not up], ["3"])
        self.assertEqual(page.values("gpu_link_errors_total", "kind", link="0"), {"replay": 0, "recovery": 1, "crc": 5})

    def test_every_xid_counts_and_the_first_can_alert(self):
        machine = NvidiaMachine(self.folder, 2)
        with machine.exporter() as exporter:
            before = exporter.scrape()
            self.assertEqual(before.value("gpu_xid_errors_total", gpu=address(1), code="31"), 0)
            self.assertEqual(before.find("gpu_xid_last_timestamp_seconds"), [])
            machine.set({"system.Xids.1": "31 62 45 31 154"})
            page = exporter.scrape_when(lambda p: p.find("gpu_xid_errors_total", code="154"))
        self.assertEqual({(s.labels["gpu"], s.labels["code"]): s.value for s in page.find("gpu_xid_errors_total") if s.value},
                         {(address(1), code): times for code, times in {"31": 2, "45": 1, "62": 1, "154": 1}.items()})
        self.assertAlmostEqual(page.value("gpu_xid_last_timestamp_seconds", code="154"), time.time(), delta=60)

    def test_older_calls_stand_in_for_missing_symbols(self):
        machine = NvidiaMachine(self.folder, 1, H100 | {"MemoryInfo": "800 300", "FanSpeed": 35, "ViolationStatus.0": "rate 500000000",
                                                        "CurrentClocksThrottleReasons": 0x4 | 0x20})
        with machine.exporter(symbols="driver418") as exporter:
            assert_rate, page = self.watch(exporter), exporter.scrape()
        self.assertEqual([page.value(f"gpu_{name}") for name in ("memory_used_bytes", "temperature_celsius", "fan_speed_ratio")],
                         [300, 55, 0.35])
        assert_rate(300.5, "gpu_energy_joules_total")
        assert_rate(0.5, "gpu_throttled_seconds_total", reason="power")
        assert_rate(1, "gpu_throttled_seconds_total", reason="thermal")
        with machine.exporter(symbols="bare") as exporter:
            self.assertEqual({s.name for s in exporter.scrape().samples if s.name.startswith("gpu_")},
                             {"gpu_info", "gpu_health_level", "gpu_up", "gpu_suspended"})

    def test_without_gpm_or_old_link_counters(self):
        machine = NvidiaMachine(self.folder, 1, {"PerformanceState": 8, "PcieThroughput.1": "slow 0.02 2000", "NvLinkState.0": 1,
                                                 "Field.204.0": "rate 5000", "Field.208.0": 7})
        with machine.exporter() as exporter:
            assert_rate = self.watch(exporter)
            self.assertEqual(exporter.scrape().values("gpu_link_errors_total", "kind"), {"receive": 7})
        assert_rate(2048_000, "gpu_pcie_received_bytes_total", trails=TRAILING)
        assert_rate(5000, "gpu_link_received_bytes_total")

    def test_sentinels_are_dropped_and_counted(self):
        machine = NvidiaMachine(self.folder, 1, H100 | {
            "Field.82.0": 9223372036854775794, "Gpm.2": 140737488355328, "PowerUsage": 2**32 - 1, "Field.186.0": 2**32 - 1,
            "TotalEnergyConsumption": 2**64 - 1, "TotalEccErrors.1.0": 2**64 - 1, "TemperatureThreshold.1": 2**32 - 2,
            "PcieReplayCounter": 2**31 - 14, "EncoderUtilization": 101})
        with machine.exporter() as exporter:
            page = exporter.scrape_when(lambda p: p.find("gpu_dram_active_seconds_total") and p.find("gpu_link_up"))
        self.assertEqual(page.values("gpu_temperature_celsius", "sensor"), {"core": 55})
        self.assertEqual(list(page.values("gpu_memory_errors_total", "severity")), ["correctable"])
        self.assertEqual(list(page.values("gpu_temperature_limit_celsius", "sensor")), ["memory"])
        self.assertEqual(list(page.values("gpu_engine_busy_seconds_total", "engine")), ["decode", "jpeg", "optical_flow"])
        for name in ("sm_active_seconds_total", "power_watts", "energy_joules_total", "pcie_replays_total"):
            self.assertIsNone(page.value("gpu_" + name), name)
        self.assertGreaterEqual(page.value("gputally_dropped_values_total", source="nvml"), 8)

    def test_unified_memory_is_marked_and_has_no_false_link(self):
        with NvidiaMachine(self.folder, 1, H100 | {"MemoryInfo_v2": "error 3", "Compute": "7 4096 0"}).exporter() as exporter:
            page = exporter.scrape_when(lambda p: p.find("gpu_process_memory_used_bytes"))
        self.assertEqual(page.value("gpu_memory_unified_info"), 1)
        self.assertEqual(page.find("gpu_pcie_link_width") + page.find("gpu_memory_size_bytes"), [])

    def test_mig_slices_can_change_and_board_values_come_once(self):
        def slot(number, instance, used, name):
            return {f"0/{number}.GpuInstanceId": instance, f"0/{number}.UUID": f"MIG-{instance}-{number}",
                    f"0/{number}.Name": name, f"0/{number}.MemoryInfo_v2": f"1000 0 {used}", f"0.SliceGpm.{instance}.1": used}

        machine = NvidiaMachine(self.folder, 1, H100 | {"MigMode": 1, "MaxMigDeviceCount": 7, "UtilizationRates": "error 3", "Samples.1": "error 3"})
        machine.set(slot(0, 2, 80, "H100 MIG 1c.3g.40gb") | slot(1, 2, 80, "H100 MIG 2c.3g.40gb") | slot(3, 9, 10, "H100 MIG 1g.10gb"))
        with machine.exporter() as exporter:
            self.watch(exporter)(0.8, "gpu_partition_busy_seconds_total", trails=TRAILING, partition="2")
            page = exporter.scrape()
            self.assertEqual(page.values("gpu_partition_memory_used_bytes", "partition"), {"2": 80, "9": 10})
            self.assertEqual(list(page.values("gpu_partition_info", "profile")), ["3g.40gb", "1g.10gb"])
            self.assertEqual((len(page.find("gpu_power_watts")), page.find("gpu_utilization_ratio")), (1, []))
            machine.set(slot(3, 5, 30, "H100 MIG 2g.20gb"))
            page = exporter.scrape_when(lambda p: p.find("gpu_partition_busy_seconds_total", partition="5"))
        self.assertEqual({s.labels["partition"] for s in page.samples if "partition" in s.labels}, {"2", "5"})

    def test_a_card_that_drm_sees_too_has_one_set_of_series(self):
        machine = NvidiaMachine(self.folder, 1, H100 | {f"Field.{field}.0": None for field in (173, 179, 180)})
        device = machine.plug(0, files={"aer_dev_fatal": "TOTAL_ERR_FATAL 3", "current_link_width": 1})
        list_in_drm(self.folder / "sys", 4, device)
        with machine.exporter() as exporter:
            page = exporter.scrape()
            self.assertEqual(page.values("gputally_source_devices", "source")["drm"], 1)
            self.assertEqual(page.value("gpu_info", model=H100["Name"], index="0", uuid="GPU-0", driver_version="590.48.01"), 1)
            self.assertEqual((page.value("gpu_pcie_link_width"), page.value("gpu_pcie_errors_total")), (16, 3))
            machine.set({"0.*": "error 15"})
            exporter.scrape_when(lambda p: p.value("gpu_up") == 0)


if __name__ == "__main__":
    main()
