"""Rude clients and a hostile system: the exporter carries on, and invents nothing."""

import contextlib
import fcntl
import os
import resource
import signal
import socket
import subprocess
import time

from fakes.sysfs import Card
from support.harness import CLEAN_ENVIRONMENT, COMMAND, Exporter, TestCase, eventually, main, request, run
from support.prometheus import free_port

WATTS = 36


class Upsets(TestCase):
    def setUp(self):
        super().setUp()
        self.card = Card(self.folder, 0)
        self.flags = (f"--path.sysfs={self.folder}", "--sample.interval=50ms")

    def test_a_dripping_request_is_cut_off(self):
        with Exporter(*self.flags) as exporter, socket.create_connection(("127.0.0.1", exporter.port)) as client:
            with self.assertRaises(ConnectionError):
                for byte in b"GET /metrics HTTP/1.1\r\nX: " + b"x" * 300:
                    client.send(bytes([byte]))
                    time.sleep(0.1)
            self.assertEqual(exporter.scrape().value("gpu_up"), 1)

    def test_more_stalled_requests_than_threads_only_delay_a_scrape(self):
        with Exporter(*self.flags) as exporter:
            for stall in [b"GET /met", b"POST / HTTP/1.1\r\nContent-Length: 999999999999\r\n\r\n", b"GET /metrics HTTP/1.1\r\n\r\n", b"\x16\x03\0"] * 70:
                self.enterContext(socket.create_connection(("127.0.0.1", exporter.port))).send(stall)
            self.assertEqual(exporter.scrape().value("gpu_up"), 1)

    def test_it_recovers_from_having_no_descriptors(self):
        with Exporter(*self.flags) as exporter:
            before = {sample.name for sample in exporter.scrape_when(lambda page: page.find("gpu_unattributed_energy_joules_total")).samples}
            soft, hard = resource.prlimit(exporter.process.pid, resource.RLIMIT_NOFILE)
            resource.prlimit(exporter.process.pid, resource.RLIMIT_NOFILE, (3, hard))
            second = Card(self.folder, 1)
            exporter.wait_for_log("the list of devices.*Too many open files")
            resource.prlimit(exporter.process.pid, resource.RLIMIT_NOFILE, (soft, hard))
            exporter.scrape_when(lambda page: page.value("gpu_power_watts", gpu=second.address) == WATTS
                                 and before <= {sample.name for sample in page.samples})
            self.assertNotIn("is gone", exporter.log())

    def test_nothing_is_counted_for_the_time_that_it_was_stopped(self):
        start, stopped = time.monotonic(), 6
        with Exporter(*self.flags) as exporter:
            exporter.scrape()
            exporter.process.send_signal(signal.SIGSTOP)
            time.sleep(stopped)
            exporter.process.send_signal(signal.SIGCONT)
            joules = exporter.scrape().value("gpu_energy_joules_total")
            page = exporter.scrape_when(lambda page: page.value("gpu_up") and page.value("gpu_energy_joules_total") > joules)
            running = time.monotonic() - start - stopped
        self.assertLess(page.value("gpu_energy_joules_total"), WATTS * running)
        self.assertLess(page.value("gpu_busy_seconds_total") + page.value("gpu_idle_seconds_total"), running)

    @contextlib.contextmanager
    def logging_to(self, pipe):
        """Gives the port and a test of the page, once the exporter has had something to log."""
        port = free_port()

        def shows(text):
            with contextlib.suppress(ConnectionError):
                return text in request(port).body

        with subprocess.Popen([*COMMAND, *self.flags, f"--web.listen-address=127.0.0.1:{port}"], stderr=pipe, env=CLEAN_ENVIRONMENT) as exporter:
            os.close(pipe)
            try:
                self.card.set({"HW/fan1_input": "worth a log line"})
                eventually(lambda: shows(b'cause="garbled"'))
                yield port, shows
            finally:
                exporter.terminate()
        self.assertEqual(exporter.returncode, 0)

    def test_a_closed_log_pipe(self):
        reader, writer = os.pipe()
        os.close(reader)
        with self.logging_to(writer) as (port, _):
            self.assertEqual(run("healthcheck", f"--web.listen-address=:{port}").returncode, 0)
        self.assertIn("is not healthy", run("healthcheck", f"--web.listen-address=:{port}").stderr)

    def test_a_log_pipe_that_nobody_reads(self):
        reader, writer = os.pipe()
        backlog = os.write(writer, bytes(fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ)))
        with open(reader, "rb") as log:
            with self.logging_to(writer) as (_, shows):
                eventually(lambda: shows(f'gpu_up{{gpu="{self.card.address}"}} 1'.encode()))
                time.sleep(1.5)  # a line waits 0.5 s for room
                log.read(backlog)
            self.assertRegex(log.read().decode(), r"(?s)log lines lost while nothing read them: \d.*stopping")


if __name__ == "__main__":
    main()
