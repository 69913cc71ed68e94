"""What only servers and virtual GPUs have: the fabric, repairs, NVLink 5, C2C, modules and licences."""

import calendar
from collections import Counter

from case import TRAILING, NvmlCase
from fakes.nvidia import H100, MIB, NvidiaMachine, address
from support.harness import eventually, main, run


class Servers(NvmlCase):
    def page(self, answers, system=None, count=1):
        machine = NvidiaMachine(self.folder, count, H100 | answers)
        machine.set(system or {})
        with machine.exporter() as exporter:
            return exporter.scrape_when(lambda p: len(p.find("gpu_board_info")) == len(p.find("gpu_power_limit_watts")) == count)

    def test_the_fabric_in_each_state(self):
        healthy = 0b0001_10_10_10_10
        states = [(f"3 0 7 171 {healthy} 1", 1, []), ("1 0 0 0", 0, ["not_started"]), ("2 999 0 0", 0, ["joining"]),
                  ("3 999 0 0", 0, ["failed_to_join"]), ("0 0 0 0", None, []),
                  (f"3 0 7 171 {0b0011_00_01_10_01} 3", 1, ["degraded_bandwidth", "limited_capacity", "misconfigured", "unhealthy_route"])]
        page = self.page({}, {f"{gpu}.Fabric": answer for gpu, (answer, _, _) in enumerate(states)}, len(states))
        for gpu, (answer, is_up, problems) in enumerate(states):
            self.assertEqual(page.value("gpu_fabric_up", gpu=address(gpu)), is_up, answer)
            self.assertEqual(list(page.values("gpu_fabric_problem_info", "problem", gpu=address(gpu))), problems, answer)
        self.assertEqual(list(page.values("gpu_fabric_info", "gpu", clique="7", cluster="00000000-0000-0000-0000-0000000000ab")),
                         [address(0), address(5)])

    def test_the_fabric_on_older_drivers(self):
        for version, problems in ((2, ["degraded_bandwidth"]), (1, [])):
            page = self.page({"Fabric": "3 0 7 1 1 3"}, {"system.FabricVersion": version})
            self.assertEqual((page.value("gpu_fabric_info", clique="7"), list(page.values("gpu_fabric_problem_info", "problem"))), (1, problems))

    def test_faults_that_call_for_a_replacement(self):
        page = self.page({"SramThreshold": 1, "RepairStatus": "0 1", "UnrepairableMemoryFlag_v1": 1, "RowRemapperHistogram": "9 4 3 2 1",
                          "Field.2.0": 0, "Field.230.0": 5, "ValidateInforom": "error 14", "UtilizationRates": "0 0",
                          "Field.173.0": 4, "Field.179.0": 3, "Field.180.0": 2, "Field.169.0": 8, "Field.95.0": 1})
        for name, value in {"memory_sram_threshold_exceeded": 1, "memory_unrepairable": 1, "inforom_corrupt": 1,
                            "pcie_recoveries_total": 8, "pcie_replay_rollovers_total": 1}.items():
            self.assertEqual(page.value("gpu_" + name), value, name)
        self.assertEqual(page.values("gpu_repair_pending", "part"), {"memory_channel": 0, "tpc": 1})
        self.assertEqual(page.values("gpu_memory_banks", "spare_rows"), {"all": 9, "most": 4, "some": 3, "few": 2, "none": 1})
        self.assertEqual(page.values("gpu_memory_ecc_enabled", "when"), {"now": 1, "after_reboot": 0})
        self.assertEqual(page.values("gpu_recovery_action_info", "action"), {"recover_imex": 1})
        self.assertEqual(page.values("gpu_pcie_errors_total", "severity"), {"correctable": 4, "nonfatal": 3, "fatal": 2})

    def test_a_call_for_root_is_no_denial_a_busy_gpus_flash_is_not_read_and_mig_keeps_its_rows(self):
        page = self.page({"MigMode": 1, "ValidateInforom": "abort", "Field.142.0": 3, "Field.145.0": 1})
        self.assertEqual(page.find("gputally_missing_info") + page.find("gpu_inforom_corrupt") + page.find("gpu_rack_info"), [])
        self.assertEqual((page.value("gpu_memory_remapped_rows_total"), page.value("gpu_memory_row_remap_failed")), (3, 1))

    def test_identity_is_exported_and_serials_stay_out_of_a_bug_report(self):
        page = self.page({"PlatformInfo": "1820000000001 14 4 1", "NumaNodeId": 2})
        self.assertEqual(page.find("gpu_board_info")[0].labels, {
            "gpu": address(0), "serial": "1654823000123", "part_number": "692-2G520-0200-000", "vbios_version": "96.00.A5.00.01",
            "inforom_version": "G520.0200.00.05", "firmware_version": "590.48.01", "module": "7", "minor": "0", "numa_node": "2"})
        self.assertEqual(page.value("gpu_rack_info", chassis_serial="1820000000001", slot="14", tray="4", host="1"), 1)
        machine = NvidiaMachine(self.folder, 1, H100 | {"PlatformInfo": "1820000000001 14 4 1"})
        report = run("doctor", "--json", *machine.flags(), environment=machine.environment).stdout
        self.assertIn(H100["Name"], report)
        self.assertNotRegex(report, "1654823000123|1820000000001|GPU-0")

    def test_nvlink_5(self):
        kinds = {206: "malformed", 207: "overrun", 208: "receive", 209: "remote", 211: "integrity", 212: "discard",
                 214: "failed_recovery", 215: "recovery", 219: "effective", 221: "symbol"}
        page = self.page({key: None for key in H100 if key.startswith("NvLinkErrorCounter")}
                         | {f"Field.{field}.1": field for field in kinds} | {"Field.220.1": 3 << 8 | 12, "Field.222.1": 15 << 8 | 255}
                         | {"NvLinkState.2": 0, "Field.165.2": 2, "NvLinkState.3": 0, "Field.165.3": 0})
        self.assertEqual(page.values("gpu_link_errors_total", "kind", link="1"), {kind: field for field, kind in kinds.items()})
        self.assertEqual(page.values("gpu_link_bit_error_ratio", "kind"), {"effective": 3e-12, "symbol": 0})
        self.assertEqual([link for link, up in page.values("gpu_link_up", "link").items() if not up], ["3"])
        self.assertEqual(page.value("gpu_link_speed_bytes_per_second", link="1"), 26_562e6)

    def test_a_grace_module(self):
        machine = NvidiaMachine(self.folder, 1, H100 | {
            "Field.185.1": 450_000, "Field.190.1": 1_000_000, "Field.191.1": "rate 450000", "Field.186.0": 812_000, "Field.170.0": 2,
            "Field.171.0": 1, "Field.171.1": 0, "Field.172.0": 44_712, "Field.231.1": 5, "Field.232.1": 6, "Field.233.1": 7,
            "Gpm.100": 30, "Gpm.101": 70})
        with machine.exporter() as exporter:
            assert_rate, page = self.watch(exporter, seconds=1), exporter.scrape()
        self.assertEqual(page.values("gpu_rail_power_watts", "rail"), {"memory": 43.19, "module": 450})
        self.assertEqual([page.value(f"gpu_{name}_watts") for name in ("power", "power_peak", "power_default_limit", "rail_power_limit")],
                         [300.5, 812, 700, 1000])
        self.assertEqual(page.values("gpu_c2c_link_up", "link"), {"0": 1, "1": 0})
        self.assertEqual(page.value("gpu_c2c_link_speed_bytes_per_second"), 44_712e6)
        self.assertEqual(page.values("gpu_c2c_link_errors_total", "kind", link="1"), {"crc": 5, "replay": 6, "repeated_replay": 7})
        assert_rate(300.5, "gpu_energy_joules_total")
        assert_rate(450, "gpu_rail_energy_joules_total")
        assert_rate(70 * MIB, "gpu_c2c_received_bytes_total", trails=TRAILING)

    def test_licences(self):
        page = self.page({}, {"0.License": "1 2 2027 3 14 15 9 26", "1.License": "1 4", "2.License": "0 3"}, 4)
        self.assertEqual(page.values("gpu_license_held", "gpu", product="NVIDIA Virtual Compute Server"),
                         {address(0): 1, address(1): 1, address(2): 0})
        self.assertEqual(len(page.find("gpu_license_held")), 3)
        self.assertEqual(page.values("gpu_license_expiry_timestamp_seconds", "gpu"), {address(0): calendar.timegm((2027, 3, 14, 15, 9, 26))})

    def test_what_changes_slowly_is_asked_for_rarely(self):
        machine = NvidiaMachine(self.folder)
        machine.set({"system.Trace": 1})
        with machine.exporter() as exporter:
            eventually(lambda: exporter.scrape() and machine.calls().count("Temperature.0") >= 12)
        calls = Counter(machine.calls())
        for call in ("Serial", "TemperatureThreshold.0", "MaxClockInfo.0", "NvLinkErrorCounter.17.0", "RemappedRows", "NvLinkState.17"):
            self.assertIn(calls[call], range(1, 5), call)

    def test_ticks_spare_an_idle_gpu_the_calls_that_take_milliseconds(self):
        machine = NvidiaMachine(self.folder, 1, H100 | {"UtilizationRates": "0 0", "Samples.1": 0, "EncoderUtilization": 0})
        machine.set({"system.Trace": 1})
        with machine.exporter() as exporter:
            exporter.scrape_when(lambda page: page.find("gpu_up"))
            eventually(lambda: machine.calls().count("TotalEnergyConsumption") >= 12)
            exporter.scrape()
        calls = Counter(machine.calls())
        self.assertEqual(calls["Field.191.1"], 1)  # the energy of a module that it does not have
        self.assertLessEqual(calls["ProcessUtilization"], 1)
        self.assertLessEqual(calls["Field.270.0"], calls["Temperature.0"])


if __name__ == "__main__":
    main()
