"""A vendor's library that crashes, leaks or is upgraded, under the exporter's default settings."""

import json

from case import HelperCase, restarts, ups
from fakes.nvidia import H100, MIB, NvidiaMachine, address
from support.harness import main, run, snapshot


class Crashes(HelperCase):
    def machine(self, count=8, answers=H100):
        machine = NvidiaMachine(self.folder, count, answers)
        for gpu in range(count):
            machine.plug(gpu)
        return machine

    def test_a_card_that_crashes_the_library_is_down_alone_and_comes_back(self):
        machine = self.machine()
        machine.set({"system.Xids.0": 31})
        with machine.exporter(interval="1s") as exporter:
            self.wait_for(exporter, lambda page: page.value("gpu_xid_errors_total", gpu=address(0), code="31"), 30)
            for crash in ("segfault", "abort"):
                machine.set({"3.*": crash})
                self.wait_for(exporter, "11101111", 15)
                page = self.wait_for(exporter, lambda page: len(page.find("gpu_memory_row_remap_pending")) == 7, 15)
                self.assertEqual(list(page.values("gputally_missing_info", "gpu", cause="crashed")), [address(3)])
                self.assertEqual(len(page.find("gpu_temperature_celsius", sensor="core")), 7)
                machine.set({"3.*": None})
                page = self.wait_for(exporter, "11111111", 30)
            self.assertRegex(exporter.log(), f"(?s){address(3)}.*signal 11.*{address(3)}.*signal 6")
        self.assertGreaterEqual(restarts(page, "crash"), 2)
        self.assertEqual(page.value("gpu_xid_errors_total", gpu=address(0), code="31"), 1)

    def test_cards_with_different_faults_each_get_their_own_cause(self):
        machine = self.machine()
        machine.set({"0.*": "abort", "3.*": "error 15", "5.*": "segfault", "7.*": "stick"})
        report = json.loads(run("doctor", "--json", *machine.flags(), environment=machine.environment).stdout)
        self.assertEqual({gpu["gpu"]: gpu["missing"][0]["cause"] for gpu in report["gpus"] if gpu["state"] == "down"},
                         {address(0): "crashed", address(3): "failed", address(5): "crashed", address(7): "overdue"})

    def test_doctor_and_snapshot_outlive_a_crash(self):
        machine = self.machine()
        for key in ("3.*", "3.Temperature.0"):
            machine.set({"3.*": None, key: "segfault"})
            self.assertEqual(ups(snapshot(*machine.flags(), environment=machine.environment)), "11101111")
            report = run("doctor", "--json", *machine.flags(), environment=machine.environment)
            self.assertEqual(report.returncode, 0)
            self.assertEqual([gpu["state"] for gpu in json.loads(report.stdout)["gpus"]], ["up"] * 3 + ["down"] + ["up"] * 4)
            self.assertIn("signal 11", report.stdout)

    def test_a_leak_is_bounded(self):
        machine = self.machine(2, H100 | {"PowerUsage": f"leak {2 * MIB} 300500"})
        sizes = []

        def replaced_twice(page):
            sizes.extend(page.values("gputally_helper_resident_memory_bytes", "source").values())
            self.assertEqual(ups(page), "11")
            return restarts(page, "growth") >= 2 and sizes

        with machine.exporter() as exporter:
            self.wait_for(exporter, "11", 30)
            self.wait_for(exporter, replaced_twice, 60)
        self.assertLess(max(sizes) - min(sizes), 140 * MIB)

    def test_a_driver_upgrade_is_survived(self):
        machine = self.machine(2)
        with machine.exporter(interval="1s") as exporter:
            self.wait_for(exporter, "11", 30)
            machine.set({"system.DriverVersion": "595.10"})
            page = self.wait_for(exporter, lambda page: len(page.find("gpu_info", driver_version="595.10")) == 2, 30)
        self.assertEqual((ups(page), restarts(page, "driver")), ("11", 1))


if __name__ == "__main__":
    main()
