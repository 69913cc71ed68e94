"""The HTTP server, as clients meet it."""

import re
import socket

from support.harness import OPENMETRICS, Exporter, TestCase, eventually, main, request, run


def has_ipv6_loopback():
    try:
        with socket.create_server(("::1", 0), family=socket.AF_INET6):
            return True
    except OSError:
        return False


class Server(TestCase):
    def test_the_format_and_encoding_follow_the_request(self):
        with Exporter("--demo") as exporter:
            plain = exporter.request()
            packed = exporter.request(headers=OPENMETRICS | {"Accept-Encoding": "gzip"})
            refused = exporter.request(headers={"Accept-Encoding": "gzip;q=0"})
        self.assertEqual(plain.headers["Content-Type"], "text/plain; version=0.0.4; charset=utf-8")
        self.assertNotIn(b"# EOF", plain.body)
        self.assertRegex(packed.headers["Content-Type"], "^application/openmetrics-text; version=1.0.0")
        self.assertEqual(packed.headers["Content-Encoding"], "gzip")
        self.assertTrue(packed.body.endswith(b"# EOF\n"))
        self.assertIsNone(refused.headers["Content-Encoding"])
        self.assertIsNone(plain.headers["Access-Control-Allow-Origin"])

    def test_paths_and_methods(self):
        with Exporter("--demo", "--web.telemetry-path=/gpu/stats") as exporter:
            self.assertIn(b"gpu_up", exporter.request("/gpu/stats?x=1").body)
            self.assertIn(b"/gpu/stats", exporter.request("/").body)
            for path, status in {"/-/healthy": 200, "/-/ready": 200, "/metrics": 404,
                                 "/../etc/passwd": 404, "/gpu/stats/x": 404}.items():
                self.assertEqual(exporter.request(path).status, status, path)
            for method in ("POST", "PUT", "DELETE", "OPTIONS", "PATCH"):
                response = exporter.request("/gpu/stats", method=method, body=b"x" * 100)
                self.assertEqual((response.status, response.headers["Allow"]), (405, "GET, HEAD"))
            self.assertIn(b'gputally_http_requests_total{code="405"} 5', exporter.request("/gpu/stats").body)

    def test_head_has_the_headers_and_no_body(self):
        with Exporter("--demo") as exporter, socket.create_connection(("127.0.0.1", exporter.port)) as client:
            client.sendall(b"HEAD /metrics HTTP/1.1\r\nHost: x\r\n\r\n")
            head, _, body = client.makefile("rb").read().partition(b"\r\n\r\n")
        self.assertRegex(head, rb"(?s)^HTTP/1.1 200 .*Content-Length: [1-9]")
        self.assertEqual(body, b"")

    def test_an_oversized_request_is_refused(self):
        with Exporter("--demo") as exporter:
            try:
                self.assertIn(exporter.request(headers={"X-Filler": "x" * 20000}).status, (400, 413, 431))
            except ConnectionError:
                pass  # closing with unread data resets the connection
            self.assertEqual(exporter.request().status, 200)

    def test_a_scrape_is_answered_while_100_silent_connections_are_still_open(self):
        with Exporter("--demo") as exporter:
            exporter.scrape()
            silent = [self.enterContext(socket.create_connection(("127.0.0.1", exporter.port)))
                      for _ in range(100)]
            self.assertEqual(exporter.request().status, 200)
            for connection in silent:
                with self.assertRaises(BlockingIOError):
                    connection.recv(1, socket.MSG_DONTWAIT)

    def test_ipv4_and_ipv6(self):
        if not has_ipv6_loopback():
            self.skipTest("this machine has no ::1")
        with Exporter("--demo", listen=("127.0.0.1:0", "[::1]:0")) as exporter:
            port = int(exporter.wait_for_log(r"http://\[::1\]:(\d+)")[1])
            self.assertEqual(request(port, host="::1").status, 200)
            self.assertEqual(exporter.request().status, 200)
        with Exporter("--demo", listen=(":0",)) as exporter:
            for host in ("127.0.0.1", "::1"):
                self.assertEqual(exporter.request(host=host).status, 200)

    def test_a_port_in_use_is_named(self):
        with Exporter("--demo") as first:
            second = run(f"--web.listen-address=127.0.0.1:{first.port}", "--demo")
        self.assertEqual(second.returncode, 1)
        self.assertRegex(second.stderr, f"127.0.0.1:{first.port}.*already in use")

    def test_with_no_gpu_it_stays_up_and_points_to_the_demo_once(self):
        with Exporter(f"--path.sysfs={self.folder}") as exporter:
            eventually(lambda: "--demo" in exporter.log())
            page = exporter.scrape()
            self.assertEqual(len(re.findall("no GPU.*--demo", exporter.log())), 1)
        self.assertEqual(page.find("gpu_up"), [])
        self.assertEqual(page.value("gputally_source_devices", source="drm"), 0)
        self.assertGreater(page.value("process_resident_memory_bytes"), 1e6)


if __name__ == "__main__":
    main()
