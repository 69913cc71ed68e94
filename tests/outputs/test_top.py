"""gputally top, into a pipe and on a terminal that pyte emulates."""

import fcntl
import os
import pty
import re
import select
import signal
import struct
import subprocess
import termios
from pathlib import Path

import pyte
from wcwidth import wcswidth

from fakes.nvidia import HEALTHY_H100, MIB, NvidiaMachine
from fakes.procfs import add_pod, add_process
from support.harness import BINARY, CLEAN_ENVIRONMENT, TestCase, eventually, main, run


class Terminal:
    def __init__(self, case, *arguments, environment=None):
        self.keyboard, self.device = pty.openpty()
        self.screen, self.received = pyte.Screen(80, 24), b""
        self.stream = pyte.ByteStream(self.screen)
        self.resize(80, 24)
        self.usual_mode = termios.tcgetattr(self.device)
        self.process = subprocess.Popen(["env", "--default-signal", "setsid", "--ctty", BINARY, "top", *arguments],
                                        stdin=self.device, stdout=self.device, stderr=self.device,
                                        env=CLEAN_ENVIRONMENT | {"TERM": "xterm", "NO_COLOR": ""} | (environment or {}))
        case.addCleanup(lambda: (self.process.kill(), self.process.wait(), os.close(self.keyboard), os.close(self.device)))

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        fcntl.ioctl(self.device, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def text(self):
        while select.select([self.keyboard], [], [], 0.02)[0]:
            self.received += (more := os.read(self.keyboard, 65536))
            self.stream.feed(more)
        return "\n".join(line.rstrip() for line in self.screen.display)

    def after(self, keys, pattern):
        os.write(self.keyboard, keys)
        return eventually(lambda: re.search(pattern, self.text()))

    def is_restored(self):
        self.text()
        return termios.tcgetattr(self.device) == self.usual_mode and self.received.endswith(b"\x1b[?25h\x1b[?1049l")


class Top(TestCase):
    def machine(self):
        machine = NvidiaMachine(self.folder, 2, HEALTHY_H100)
        machine.set({"0.Compute": f"7 {100 * MIB} 0 8 {900 * MIB} 0", "0.ProcessUtilization": "7 30 0 0 8 10 0 0", "1.RemappedRows": "0 1 0 1"})
        add_process(self.folder / "proc", 7, "train", add_pod(self.folder / "log", 1, "team", "a-pod-with-a-very-long-name-indeed"), uid=0)
        add_process(self.folder / "proc", 8, "模型\x1b訓練", uid=0, arguments=["模型\x1b" + "訓練" * 12])
        return machine

    def test_into_a_pipe_it_prints_once_as_plain_text(self):
        machine = self.machine()
        result = run("top", *machine.flags(), environment=machine.environment | {"COLUMNS": ""})
        self.assertEqual((result.returncode, result.stderr, "\x1b" in result.stdout), (0, "", False))
        self.assertRegex(result.stdout, r"(?s)\n1 +H100 80GB HBM3 +failed .*\n0 +H100 80GB HBM3 +ok +40 % +1.0/79.6 GiB +55 C +30./700 W\n")
        self.assertRegex(result.stdout, r"GPU 1 failed: \w+, action service")
        load, watts = re.search(r"\n0 +7 +root +train +team/a-pod-with-a-very-long-name-indeed +(\d+) % +100 MiB +(\d+) W\n", result.stdout).groups()
        self.assertAlmostEqual(int(load), 30, delta=6)
        self.assertAlmostEqual(int(watts), 225, delta=45)

    def test_wide_characters_and_long_names_fit_80_columns(self):
        machine = self.machine()
        lines = run("top", *machine.flags(), environment=machine.environment | {"COLUMNS": "80"}).stdout.splitlines()
        self.assertLessEqual(max(map(wcswidth, lines)), 80)
        rows = [line for line in lines if "MiB" in line]
        self.assertEqual([wcswidth(row.split("MiB")[0]) for row in rows[:1]], [wcswidth(rows[1].split("MiB")[0])])
        self.assertIn("模型?訓練", rows[1])

    def test_it_sorts_and_filters(self):
        def pids(*flags):
            return list(map(int, re.findall(r"(?m)^\d +(\d{4}) ", run("top", "--demo", *flags).stdout)))

        self.assertEqual(pids("--sort=PID", "--reverse", "--filter=Research"), [4002, 4000])
        self.assertEqual(pids("--sort=memory", "--filter=gpu:0"), [4000, 4001, 4002])
        self.assertEqual(pids("--filter=blender 4400"), [4400])
        self.assertIn("'size' is not one of load, memory", run("top", "--sort=size").stderr)

    def test_keys_sort_filter_scroll_and_quit(self):
        terminal = Terminal(self, "--demo")
        terminal.after(b"", r"(?s)HELD BY.*job 48213.*gmx_mpi.*by load")
        self.assertRegex(terminal.received, rb"\x1b\[32mok")
        terminal.after(b"pr", r"POWER\n4 +4401 ")
        terminal.after(b"/vq\x7fllm\r", r"(?s)POWER\n0 +4001 [^\n]*\n\n.*filter: vllm")
        terminal.after(b"\x1b", r"POWER\n4 +4401 ")
        terminal.resize(60, 10)
        terminal.after(b"", r"^demo: 5 GPUs\n")
        terminal.after(b"\x1b[F", r"\n0 +4000 [^\n]*\nq quit")
        os.write(terminal.keyboard, b"q")
        eventually(terminal.is_restored)
        self.assertEqual(terminal.process.wait(20), 0)

    def test_it_restores_the_terminal_when_it_is_suspended_or_ended(self):
        for end in (lambda: os.write(terminal.keyboard, b"\x03"), lambda: terminal.process.terminate()):
            terminal = Terminal(self, "--demo", environment={"NO_COLOR": "1"})
            terminal.after(b"", "gmx_mpi")
            self.assertNotRegex(terminal.received, rb"\x1b\[[\d;]*m")
            os.write(terminal.keyboard, b"\x1a")
            eventually(lambda: Path(f"/proc/{terminal.process.pid}/stat").read_text().split()[2] == "T" and terminal.is_restored())
            terminal.process.send_signal(signal.SIGCONT)
            eventually(lambda: not terminal.is_restored())
            terminal.after(b"m", "by memory")
            end()
            eventually(terminal.is_restored)
            terminal.process.wait(20)

    def test_a_gpu_that_hangs_shows_as_failed_and_keys_still_work(self):
        machine = self.machine()
        terminal = Terminal(self, *machine.flags(), environment=machine.environment)
        terminal.after(b"", r"\n0 .* ok ")
        machine.set({"0.*": "hang"})
        terminal.after(b"w", r"(?s)\n0 [^\n]* failed +- +- +- +-\n.*by watts")


if __name__ == "__main__":
    main()
