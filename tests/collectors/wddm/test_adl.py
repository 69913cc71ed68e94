"""AMD's sensors, beside D3DKMT's."""

from fakes.windows_machine import WindowsMachine, fields, pm_log
from support.harness import TestCase, main

AMD, TEMPERATURE = 1002, "gpu_temperature_celsius"


class Adl(TestCase):
    def page(self, answers, holds):
        machine = WindowsMachine(self.folder)
        machine.add(1, 3, "Radeon", info={"3.0": fields({0: 4096})})
        machine.list_in_adl((9, 0, 10), (3, 0, AMD), (3, 0, AMD), (3, 1, AMD))
        machine.set(answers)
        with machine.exporter() as exporter:
            page = exporter.scrape_when(lambda p: p.find("gpu_memory_size_bytes") and holds(p, exporter.log()))
        self.assertEqual(page.values("gpu_up", "gpu"), {"0000:03:00.0": 1})
        return page

    def test_an_rx_7000_gives_board_power(self):
        page = self.page({"adl1.PMLog": pm_log({1: 2500, 8: 55, 9: 70, 27: 81, 14: 0, 15: 40, 19: 25, 21: 900, 23: 0, 73: 312})},
                         lambda p, log: p.value("gpu_energy_joules_total"))
        self.assertEqual(page.values(TEMPERATURE, "sensor"), {"core": 55, "memory": 70, "hotspot": 81})
        self.assertEqual([page.value(f"gpu_{name}") for name in ("power_watts", "clock_hertz", "fan_speed_rpm", "fan_speed_ratio", "voltage_volts")],
                         [312, 2.5e9, 0, 0.4, 0.9])

    def test_an_rx_5700_has_only_pm_log(self):
        page = self.page({"adl1.PMLog": pm_log({28: 48, 23: 90, 9: 54000}) + " " + fields({4 + 8 * 73 + 4: 7}),
                          "adl1.TemperatureN.1": "error 1", "adl1.Power6.0": "error 1"}, lambda p, log: p.find(TEMPERATURE))
        self.assertEqual((page.values(TEMPERATURE, "sensor"), page.value("gpu_power_watts")), ({"core": 48}, 90))

    def test_overdrive_n(self):
        page = self.page({"adl1.StatusN": fields({0: 134000, 4: 200000, 24: 60}), "adl1.TemperatureN.1": fields({0: 61500}),
                          "adl1.Power6.0": fields({0: 120 * 256})}, lambda p, log: p.find(TEMPERATURE))
        self.assertEqual(page.values("gpu_clock_hertz", "domain"), {"core": 1.34e9, "memory": 2e9})
        self.assertEqual([page.value(name) for name in (TEMPERATURE, "gpu_power_watts", "gpu_utilization_ratio")], [61.5, 120, 0.6])

    def test_overdrive_5_with_no_thermometer(self):
        page = self.page({"adl1.Activity5": fields({4: 94000, 16: 10}), "adl1.Temperature5": fields({4: 511000}),
                          "adl1.Fan5.1": fields({8: 35}), "adl1.Fan5.2": fields({8: 1200})}, lambda p, log: p.find("gpu_fan_speed_rpm"))
        self.assertEqual([page.value(f"gpu_{name}") for name in ("clock_hertz", "fan_speed_ratio", "fan_speed_rpm", "temperature_celsius", "power_watts")],
                         [9.4e8, 0.35, 1200, None, None])

    def test_an_adl_that_does_not_start_is_down_alone(self):
        page = self.page({"adl.Create": "error 1"}, lambda p, log: "ADL does not start" in log and p.value("gputally_source_up", source="wddm"))
        self.assertEqual(page.value("gputally_source_up", source="adl"), 0)

    def test_an_adl_that_crashes_leaves_the_gpu_up(self):
        page = self.page({"adl1.PMLog": "segfault"}, lambda p, log: p.find("gputally_missing_info", cause="crashed", gpu="0000:03:00.0"))
        self.assertGreaterEqual(page.value("gputally_helper_restarts_total", source="adl", cause="crash"), 1)

    def test_a_hung_adl_leaves_the_gpu_up(self):
        page = self.page({"adl1.PMLog": "hang"}, lambda p, log: p.value("gputally_source_devices", source="adl") == 1)
        self.assertIsNone(page.value("gpu_power_watts"))


if __name__ == "__main__":
    main()
