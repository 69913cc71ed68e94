"""Memory, threads and descriptors stay bounded under loads that are meant to exhaust them."""

import contextlib
import os
import resource
import shutil
import socket
import subprocess
import time
import unittest

from bench.machines import make_cards, once_it_shows, with_clients
from fakes.perfdata import EVENTS, MONOTONIC, add_publisher, entry, perfdata
from fakes.procfs import add_pod, add_process
from fakes.sysfs import Card, write
from support.harness import BINARY, CLEAN_ENVIRONMENT, Exporter, Program, TestCase, eventually, main, request
from support.processes import cpu_seconds, rss_mib, threads


class Bounds(TestCase):
    def connect(self, stack, port, count, first_bytes=b""):
        connections = [stack.enter_context(socket.socket()) for _ in range(count)]
        for connection in connections:
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            connection.settimeout(30)
            connection.connect(("127.0.0.1", port))
            connection.sendall(first_bytes)
        return connections

    def test_slow_readers_of_a_large_page(self):
        with with_clients(self.folder, 4500) as exporter:
            self.assertGreater(len(exporter.request().body), 7 << 20)
            before = rss_mib(exporter)
            with contextlib.ExitStack() as stack:
                readers = self.connect(stack, exporter.port, 120, b"GET /metrics HTTP/1.1\r\nHost: x\r\n\r\n")
                self.assertEqual(exporter.request("/-/healthy").status, 200)
                self.assertEqual({reader.recv(12) for reader in readers}, {b"HTTP/1.1 200", b"HTTP/1.1 503"})
                self.assertLess(rss_mib(exporter), before + 64)
            eventually(lambda: rss_mib(exporter) < before + 4)
            self.assertEqual(exporter.request().status, 200)

    def test_silent_connections_give_way_and_their_threads_end(self):
        with Exporter(make_cards(self.folder, 8)) as exporter:
            with contextlib.ExitStack() as stack:
                silent = self.connect(stack, exporter.port, 400, b"GET /met")
                self.assertEqual(len(exporter.scrape().find("gpu_up")), 8)
                self.assertIn(silent[0].recv(12), (b"", b"HTTP/1.1 400"))
            eventually(lambda: threads(exporter) <= 24)

    def test_few_descriptors_give_service_or_a_cause(self):
        command = [BINARY, make_cards(self.folder, 8), "--web.listen-address=127.0.0.1:0"]
        refused = subprocess.run(["prlimit", "--nofile=12", *command], capture_output=True, text=True, env=CLEAN_ENVIRONMENT, timeout=20)
        self.assertEqual(refused.returncode, 1)
        self.assertIn("limit on open files is 12", refused.stderr)
        for limit in (48, 100):
            with Program(["prlimit", f"--nofile={limit}", *command]) as program, contextlib.ExitStack() as stack:
                port = int(program.wait_for_log(r":(\d+)/metrics")[1])
                self.connect(stack, port, 120)
                eventually(lambda: request(port).body.count(b"\ngpu_temperature_celsius") == 8 * 6)
                self.assertNotIn("Too many open files", program.log())

    def test_with_no_descriptor_left_the_listener_waits(self):
        with Exporter("--demo") as exporter, contextlib.ExitStack() as stack:
            limits = resource.prlimit(exporter.process.pid, resource.RLIMIT_NOFILE)
            resource.prlimit(exporter.process.pid, resource.RLIMIT_NOFILE, (3, limits[1]))
            self.connect(stack, exporter.port, 3)
            before = cpu_seconds(exporter)
            time.sleep(2)
            self.assertLess(cpu_seconds(exporter) - before, 0.2, "it spins")
            resource.prlimit(exporter.process.pid, resource.RLIMIT_NOFILE, limits)
            self.assertEqual(exporter.request().status, 200)

    @unittest.skipUnless(os.geteuid() == 0, "it needs a user of its own")
    def test_64_tasks_serve_eight_cards_beside_silent_connections(self):
        flag = make_cards(self.folder, 8)
        self.folder.chmod(0o755)
        copy = shutil.copy(BINARY, self.folder)
        user = ["setpriv", "--reuid=61234", "--regid=61234", "--clear-groups"]
        with Program(["prlimit", "--nproc=64", *user, copy, flag, "--web.listen-address=127.0.0.1:0"]) as program, contextlib.ExitStack() as stack:
            port = int(program.wait_for_log(r":(\d+)/metrics")[1])
            self.connect(stack, port, 200)
            eventually(lambda: request(port).body.count(b"\ngpu_power_watts") == 8)

    def test_one_pod_cannot_take_all_of_perfdata(self):
        def publish(pid, cgroup, count):
            add_publisher(self.folder / "proc", pid, perfdata(*(entry(f"app.counter{n}", n, EVENTS, MONOTONIC) for n in range(count))))
            write(self.folder / f"proc/{pid}/cgroup", cgroup)

        greedy = add_pod(self.folder / "log", 1, "team", "greedy")
        for pid in range(1, 257):
            publish(pid, greedy, 512)
        publish(999, add_pod(self.folder / "log", 2, "team", "modest"), 300)
        with Exporter("--collector.perfdata", f"--path.procfs={self.folder}/proc", f"--path.logs={self.folder}/log") as exporter:
            body = once_it_shows(exporter, b'workload_pod="modest"', 300).request().body
            self.assertEqual(body.count(b"\nperfdata_events_total"), 20_000)
            self.assertIn(b"\ngputally_perfdata_dropped_processes 1\n", body)
            self.assertIn(b"\ngputally_perfdata_dropped_counters %d\n" % (255 * 512 + 300 - 20_000), body)
            self.assertLess(rss_mib(exporter), 64)

    def test_a_pod_is_named_among_very_many_logs(self):
        card = Card(self.folder / "sys", 0)
        (self.folder / "log/containers").mkdir(parents=True)
        for number in range(100, 40_100):
            os.mknod(self.folder / f"log/containers/{'p' * 60}-{number}_{'n' * 40}_main-{number:064x}.log")
        for pid in range(1, 9):
            add_process(self.folder / "proc", pid, "job", add_pod(self.folder / "log", pid, "team", f"pod-{pid}"),
                        {3: ("/dev/dri/card0", card.fdinfo(pid, memory_vram="1 KiB"))})
        with Exporter(f"--path.sysfs={self.folder}/sys", f"--path.procfs={self.folder}/proc", f"--path.logs={self.folder}/log") as exporter:
            exporter.scrape_when(lambda page: set(page.values("gpu_process_memory_used_bytes", "workload_pod")) == {f"pod-{n}" for n in range(1, 9)})
            self.assertLess(rss_mib(exporter), 32)


if __name__ == "__main__":
    main()
