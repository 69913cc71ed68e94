"""gputally run, with real processes and the fake NVIDIA driver. The simulator checks its accuracy."""

import json
import os
import pty
import signal
import subprocess
import sys
import time
from pathlib import Path

from fakes.nvidia import HEALTHY_H100, MIB, NvidiaMachine
from support.harness import BINARY, CLEAN_ENVIRONMENT, Program, TestCase, eventually, main
from support.processes import is_running

IDLE = HEALTHY_H100 | {"UtilizationRates": "0 0", "Samples.1": 0, "EncoderUtilization": 0}
# It tells the test its pid, and ends when it is told to.
WORKER = 'echo $$ >"$1.part"; mv "$1.part" "$1"; while [ -e "$1" ]; do sleep 0.02; done'


class Run(TestCase):
    def setUp(self):
        super().setUp()
        self.machine = NvidiaMachine(self.folder, 2, IDLE)
        self.json = self.folder / "report.json"
        self.environment = CLEAN_ENVIRONMENT | self.machine.environment

    def command(self, *words):
        flags = [flag for flag in self.machine.flags() if "procfs" not in flag]
        return [BINARY, "run", *flags, f"--json={self.json}", "--", *words]

    def start(self, *words, **options):
        process = subprocess.Popen(self.command(*words), env=self.environment, text=True,
                                   **{"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options)
        self.addCleanup(lambda: (process.kill(), process.communicate()))
        return process

    def finish(self, process, given=None):
        output, errors = process.communicate(given, timeout=60)
        return process.returncode, output, errors

    def worker_pid(self):
        return int(eventually(lambda: (self.folder / "pid").exists() and (self.folder / "pid").read_text()))

    def work(self, answers):
        """GPU 0 is fully busy for two seconds."""
        answers |= {"0.UtilizationRates": "100 0", "0.MemoryInfo_v2": f"{81559 * MIB} 0 {2000 * MIB}"}
        start = round(time.monotonic() * 1000)
        self.machine.set(answers | {"0.BusyMs": f"{start} {start + 60_000}"})
        time.sleep(2)
        self.machine.set(dict.fromkeys(answers) | {"0.BusyMs": f"{start} {round(time.monotonic() * 1000)}"})
        (self.folder / "pid").unlink()

    def test_an_orphaned_grandchild_counts_and_a_neighbour_does_not(self):
        script = f"""(sh -c '{WORKER}' - "$1" &) ; until [ -e "$1" ]; do sleep 0.02; done; while [ -e "$1" ]; do sleep 0.02; done"""
        with Program(["sleep", "60"]) as neighbour:
            process = self.start("sh", "-c", script, "-", self.folder / "pid")
            ours, theirs = self.worker_pid(), neighbour.process.pid
            self.work({"0.Compute": f"{ours} {700 * MIB} 0 {theirs} {900 * MIB} 0", "0.ProcessUtilization": f"{ours} 75 0 0 {theirs} 25 0 0"})
            status, _, text = self.finish(process)
        report = json.loads(self.json.read_text())
        used, other = report["gpus"]
        self.assertEqual((status, report["exit_status"], report["peak_memory_bytes"]), (0, 0, 700 * MIB))
        self.assertAlmostEqual(used["busy_seconds"] / used["gpu_busy_seconds"], 0.75, delta=0.15)
        self.assertTrue(0 < report["energy_joules"] < used["gpu_energy_joules"], report)
        self.assertEqual((used["shared"], [name.split()[0] for name in used["others_busy_seconds"]]), (True, ["sleep"]))
        self.assertEqual((other["busy_seconds"], other["energy_joules"], other["shared"]), (0, 0, False))
        self.assertRegex(text, r"(?s)GPU 0000:a0:00.0.*busy +\d.*700 MiB of 79.6 GiB \(sampled\).*others +sleep")
        self.assertNotIn("0000:a1", text)

    def test_work_that_a_daemon_does_is_named(self):
        with Program(["sleep", "60"]) as daemon:
            process = self.start("sh", "-c", WORKER, "-", self.folder / "pid")
            self.worker_pid()
            self.work({"0.Compute": f"{daemon.process.pid} {MIB} 0", "0.ProcessUtilization": f"{daemon.process.pid} 100 0 0"})
            self.assertRegex(self.finish(process)[2], r"(?s)others +sleep.*was done outside them.*docker run")

    def test_unknown_is_not_zero(self):
        self.machine.set({"0.Compute": "error 4"})
        process = self.start("sh", "-c", WORKER, "-", self.folder / "pid")
        self.worker_pid()
        self.work({})
        self.assertRegex(self.finish(process)[2], r"(?s)busy +unknown.*whole GPU measured \d+ J.*why unknown .*denied")
        report = json.loads(self.json.read_text())
        self.assertEqual([report[key] for key in ("busy_seconds", "energy_joules", "peak_memory_bytes")], [None] * 3)

    def test_a_machine_with_no_gpu_still_runs_the_command(self):
        self.machine.set({"system.Count": 0})
        status, output, text = self.finish(self.start("echo", "hello"))
        self.assertEqual((status, output, json.loads(self.json.read_text())["busy_seconds"]), (0, "hello\n", None))
        self.assertIn("No GPU was found", text)

    def test_the_command_inherits_what_the_wrapper_did_and_nothing_else(self):
        script = 'cat; printf "<%s>" "$@"; ls /proc/$$/fd; ulimit -n; grep "^Sig[BI]" /proc/self/status; cut -d" " -f41 /proc/self/stat'
        words = ["sh", "-c", script, "-", "[a,b]", "--help", "", "check", "--", "a b"]
        with open(os.devnull) as extra:
            launcher = ["nohup", "sh", "-c", 'ulimit -Sn 900; exec "$@"', "-"]
            bare, wrapped = (subprocess.run([*launcher, *command], input="typed\n", capture_output=True, text=True, env=self.environment,
                                            pass_fds=[extra.fileno()]) for command in (words, self.command(*words)))
        self.assertIn("typed\n<[a,b]><--help><><check><--><a b>", bare.stdout)
        self.assertEqual(wrapped.stdout, bare.stdout)
        self.assertIn("The command used no GPU", wrapped.stderr)

    def test_exit_statuses(self):
        for words, status, said in ((["sh", "-c", "exit 3"], 3, "exited with 3"), (["sh", "-c", "kill -9 $$"], 137, "died of signal 9"),
                                    (["no-such-\x1b[2J"], 127, "cannot run no-such-?[2J"), ([self.folder], 126, "Permission denied"),
                                    ([], 125, "gputally run -- ")):
            result = self.finish(self.start(*words))
            self.assertEqual(result[:2], (status, ""), result)
            self.assertIn(said, result[2])

    def test_a_report_that_cannot_be_saved_stops_it_before_the_work(self):
        self.json = self.folder / "absent/report.json"
        status, output, text = self.finish(self.start("echo", "worked"))
        self.assertEqual((status, output), (125, ""))
        self.assertIn("absent/report.json", text)

    def test_a_request_to_end_is_passed_on(self):
        process = self.start("sh", "-c", "trap 'exit 7' TERM; " + WORKER, "-", self.folder / "pid")
        self.worker_pid()
        process.terminate()
        status, _, text = self.finish(process)
        self.assertEqual(status, 7)
        self.assertIn("exited with 7", text)

    def test_ctrl_c_reaches_the_command_once_and_ends_the_wrapper_alike(self):
        counter = ("import os, pathlib, signal, sys, time; signal.signal(2, lambda *_: print('interrupt', flush=True));"
                   "pathlib.Path(sys.argv[1]).write_text(str(os.getpid())); signal.pause(); time.sleep(0.5);"
                   "signal.signal(2, signal.SIG_DFL); os.kill(os.getpid(), 2)")
        keyboard, terminal = pty.openpty()
        process = subprocess.Popen(["env", "--default-signal", "setsid", "--ctty", *self.command(sys.executable, "-c", counter, self.folder / "pid")],
                                   stdin=terminal, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=self.environment)
        pid = self.worker_pid()
        eventually(lambda: Path(f"/proc/{pid}/stat").read_text().split()[2] == "S")
        os.write(keyboard, b"\x03")
        status, output, text = self.finish(process)
        self.assertEqual((status, output), (-signal.SIGINT, "interrupt\n"))
        self.assertIn("died of signal 2", text)

    def test_a_child_that_stays_is_not_waited_for(self):
        status, _, text = self.finish(self.start("sh", "-c", f"""sh -c '{WORKER}' - "$1" >/dev/null 2>&1 &""", "-", self.folder / "pid"))
        self.assertTrue(is_running(self.worker_pid()))
        self.assertEqual(status, 0)
        self.assertIn("still running", text)


if __name__ == "__main__":
    main()
