"""The hardware check itself works: it passes a driver that agrees with nvidia-smi, and no other."""

import os
import subprocess
import sys

from fakes.nvidia_capture import machine_from
from fakes.nvidia import library
from fakes.sysfs import write
from support import smi
from support.harness import BINARY, BUILD, REPOSITORY, TestCase, main

REPORT = """
Driver Version                            : 590.48.01
GPU 00000000:0A:00.0
    Product Name                          : Example
    GPU UUID                              : GPU-1
    Performance State                     : P2
    Fan Speed                             : N/A
    Utilization
        GPU                               : 0 %
        Memory                            : 0 %
    Temperature
        GPU Current Temp                  : 50 C
    GPU Power Readings
        Average Power Draw                : 100.00 W
"""


class Check(TestCase):
    def run_check(self, answers):
        machine = machine_from(self.folder, smi.parse_text(REPORT))
        machine.set(answers)
        write(self.folder / "smi", f"#!/bin/sh\necho '{REPORT}'")
        (self.folder / "smi").chmod(0o700)
        result = subprocess.run(
            [sys.executable, "-B", REPOSITORY / "tests/hardware/nvidia_check.py", "--seconds=1", "--settle=1.5", "--duty=0", "--margin=0.4",
             f"--exporter={BINARY}", f"--smi={self.folder}/smi", f"--nvml={library()}", f"--cuda={BUILD}/tests/libfake_cuda.so"],
            env=os.environ | machine.environment | {"PYTHONPATH": f"{REPOSITORY}/tests/support"}, capture_output=True, text=True)
        self.assertIn("| PowerUsage | 0 |", result.stdout, result.stderr)
        return result.returncode, [line.split("|")[1].strip() for line in result.stdout.splitlines() if "FAILED" in line]

    def test_agreement_passes(self):
        self.assertEqual(self.run_check({}), (0, []))

    def test_each_disagreement_is_named(self):
        self.assertEqual(self.run_check({"0.Temperature.0": 70, "0.Samples.1": 90, "0.TotalEnergyConsumption": "rate 300000"}),
                         (1, ["gpu_temperature_celsius core", "Busy share, against the load's duty",
                              "Energy per second, against mean power"]))


if __name__ == "__main__":
    main()
