"""The hardware check itself works: it passes a driver that agrees with nvidia-smi, and no other."""

import json
import os
import subprocess
import sys
import threading

from fakes.nvidia_capture import machine_from
from fakes.nvidia import library
from fakes.sysfs import write
from support import smi
from support.harness import BINARY, BUILD, REPOSITORY, TestCase, main
from support.processes import is_running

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
    def follow_kernels(self, machine, shows_processes):
        """Makes the fake driver answer as the fake CUDA's kernels run."""
        def pids(kind):
            return [pid for path in self.folder.glob(kind + ".*") if is_running(pid := path.suffix[1:])]

        def follow():
            while not done.wait(0.01):
                busy = pids("kernel")
                machine.set({"0.Samples.1": 100 * bool(busy), "0.Compute": " ".join(f"{pid} 1 0" for pid in pids("context") * shows_processes),
                             "0.ProcessUtilization": " ".join(f"{pid} {100 // len(busy)} 0 0" for pid in busy * shows_processes)})

        done, thread = threading.Event(), threading.Thread(target=follow)
        thread.start()
        self.addCleanup(lambda: (done.set(), thread.join()))

    def run_check(self, answers, loads=(), shows_processes=True):
        machine = machine_from(self.folder, smi.parse_text(REPORT))
        machine.set(answers)
        if loads:
            self.follow_kernels(machine, shows_processes)
        write(self.folder / "smi", f"#!/bin/sh\necho '{REPORT}'")
        (self.folder / "smi").chmod(0o700)
        result = subprocess.run(
            [sys.executable, "-B", REPOSITORY / "tests/hardware/nvidia_check.py", "--seconds=1", "--settle=1.5", "--duty=0", "--margin=0.4",
             f"--exporter={BINARY}", f"--smi={self.folder}/smi", f"--nvml={library()}", f"--cuda={BUILD}/tests/libfake_cuda.so",
             f"--out={self.folder}/out", "--load-seconds=4", "--load-margin=0.35", "--exporter-flag=--sample.interval=50ms", "--loads", *loads],
            env=os.environ | machine.environment | {"FAKE_CUDA": str(self.folder), "PYTHONPATH": f"{REPOSITORY}/tests/support"}, capture_output=True, text=True)
        self.assertIn("| PowerUsage | 0 |", result.stdout, result.stderr)
        return result.returncode, [line.split("|")[1].strip() for line in result.stdout.splitlines() if "FAILED" in line]

    def test_agreement_passes(self):
        self.assertEqual(self.run_check({}), (0, []))

    def test_processes_that_get_their_time_pass_and_the_raw_figures_are_saved(self):
        self.assertEqual(self.run_check({}, ["brief", "shared"]), (0, []))
        kernels, answers = ([json.loads(line) for line in (self.folder / f"out/{name}.jsonl").read_text().splitlines()] for name in ("kernels", "nvml"))
        self.assertEqual({(kernel["name"], kernel["seconds"]) for kernel in kernels}, {("brief", 1), ("left", 0.5), ("right", 1)})
        sampled = {entry[0] for answer in answers if isinstance(entries := answer["process_samples"]["0"], list) for entry in entries}
        self.assertLessEqual({kernel["pid"] for kernel in kernels}, sampled)
        self.assertEqual({percent for answer in answers if isinstance(answer["samples"], list) for _, percent in answer["samples"]}, {0, 100})

    def test_missing_process_series_fail(self):
        self.assertEqual(self.run_check({}, ["brief"], shows_processes=False), (1, ["Busy seconds of brief", "Joules of brief"]))

    def test_each_disagreement_is_named(self):
        self.assertEqual(self.run_check({"0.Temperature.0": 70, "0.Samples.1": 90, "0.TotalEnergyConsumption": "rate 300000"}),
                         (1, ["gpu_temperature_celsius core", "Busy share, against the load's duty",
                              "Energy per second, against mean power"]))


if __name__ == "__main__":
    main()
