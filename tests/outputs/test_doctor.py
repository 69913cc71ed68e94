"""Each cause that `gputally doctor` tells apart."""

import json
import shutil

from fakes.nvidia import NvidiaMachine
from fakes.procfs import add_process
from fakes.sysfs import Card, write
from support.harness import TestCase, main, run


def causes(entry):
    return {finding["what"]: finding["cause"] for finding in entry["missing"]}


class Doctor(TestCase):
    def setUp(self):
        super().setUp()
        self.folder /= "alice smith"
        self.machine = NvidiaMachine(self.folder, count=0)
        add_process(self.folder / "proc", 1, "init")
        add_process(self.folder / "proc", 2, "kthreadd")

    def doctor(self, *flags):
        result = run("doctor", "--sample.interval=100ms", *flags, environment=self.machine.environment)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout

    def report(self, flags=None):
        text = self.doctor("--json", *(flags or self.machine.flags()))
        self.assertNotRegex(text, "alice|smith|0123456789abcdef|GPU-0")
        report = json.loads(text)
        findings = report["host"] + [finding for entry in report["sources"] + report["gpus"] for finding in entry["missing"]]
        self.assertTrue(all(finding["detail"] and finding["cure"] for finding in findings))
        return report

    def test_what_works_and_what_is_unsupported(self):
        card = Card(self.folder / "sys", 0)
        card.set({"product_name": "Radeon\x1b[2J", "HW/fan1_input": "fast", "HW/pwm1": "fast"})
        report = self.report()
        (gpu,) = report["gpus"]
        self.assertEqual((gpu["gpu"], gpu["state"], report["host"]), (card.address, "up", []))
        self.assertLessEqual({"busy time", "memory", "temperature", "power", "clocks", "workloads"}, set(gpu["works"]))
        self.assertEqual(causes(gpu), {"fan1_input": "garbled", "pwm1": "garbled", "memory errors": "unsupported"})
        text = self.doctor(*self.machine.flags())
        self.assertRegex(text, r"GPU 0000:01:00.0, Radeon\?\[2J \(amdgpu\): up\n +health +ok\n +works +busy time")
        self.assertRegex(text, r"missing +memory errors\n +cause +unsupported: .+\n +cure +\w")

    def test_asleep(self):
        Card(self.folder / "sys", 0).set({"power/runtime_status": "suspended"})
        (gpu,) = self.report()["gpus"]
        self.assertEqual((gpu["state"], set(causes(gpu).values())), ("asleep", {"asleep"}))

    def test_hung(self):
        Card(self.folder / "sys", 0).hang("gpu_busy_percent")
        (gpu,) = self.report()["gpus"]
        self.assertEqual((gpu["state"], gpu["missing"][0]["detail"]), ("down", "the driver does not answer"))

    def test_denied(self):
        self.machine = NvidiaMachine(self.folder)
        self.machine.set({"*.PowerUsage": "error 4", "*.TotalEnergyConsumption": "error 4"})
        found = causes(self.report()["gpus"][0])
        self.assertEqual({cause for what, cause in found.items() if "power" in what}, {"denied"})

    def test_why_nvml_does_not_start(self):
        self.machine.plug(0)
        for status, cause in ((9, "no_driver"), (18, "version_mismatch")):
            self.machine.set({"system.Init": f"error {status}"})
            report = self.report()
            self.assertEqual([causes(report["sources"][0]), causes(report["gpus"][0])], [{"NVML": cause}] * 2)
        self.assertRegex(self.doctor(*self.machine.flags()), "driver/library version mismatch\n +cure +reboot")
        nvml = self.report([f"--nvml.library={self.folder}/none.so", *self.machine.flags()[1:]])["sources"][0]
        self.assertEqual((nvml["state"], causes(nvml)), ("down", {"NVML": "no_library"}))

    def test_a_card_that_a_virtual_machine_has(self):
        self.machine.plug(0, driver="vfio-pci")
        self.assertEqual(causes({"missing": self.report()["host"]}), {"the NVIDIA card 0000:a0:00.0": "unsupported"})

    def test_a_machine_without_nvidia_needs_no_nvml(self):
        self.assertEqual(self.report(self.machine.flags()[1:])["sources"][0]["state"], "unused")
        self.assertIn("No GPU found", self.doctor(*self.machine.flags()[1:]))

    def test_a_container_without_the_hosts_processes(self):
        write(self.folder / "proc/2/stat", "2 (bash) S")
        self.assertEqual([finding["cause"] for finding in self.report()["host"]], ["no_host_pid_namespace"])
        shutil.rmtree(self.folder / "proc/1")
        self.assertIn("hidepid", self.report()["host"][0]["detail"])


if __name__ == "__main__":
    main()
