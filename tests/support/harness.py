"""Runs the built exporter, and reads its pages with prometheus_client's strict parser."""

import gzip
import http.client
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

from prometheus_client.openmetrics.parser import text_string_to_metric_families as parse_openmetrics
from prometheus_client.parser import text_string_to_metric_families as parse_text

REPOSITORY = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TEST_BUILD_DIR", REPOSITORY / "build/release"))
IS_WINDOWS = (BUILD / "gputally.exe").exists()
IS_SANITIZED = BUILD.name in ("asan", "tsan")
BINARY = BUILD / ("gputally.exe" if IS_WINDOWS else "gputally")
COMMAND = ["wine", BINARY] if IS_WINDOWS else [BINARY]
WINE_ENVIRONMENT = {"WINEPREFIX": str(BUILD / "wine"), "WINEDEBUG": "-all", "LC_ALL": "C.UTF-8",
                    "WINEDLLOVERRIDES": "mscoree,mshtml=;winedbg.exe,winemenubuilder.exe=d;gdi32,pdh=n,b"}
DATA = Path(os.environ.get("GPUTALLY_TEST_DATA", REPOSITORY.parent / "shared/data"))
DEPS = REPOSITORY / "build/deps"
OPENMETRICS = {"Accept": "application/openmetrics-text;version=1.0.0"}
HASTY = {"X-Prometheus-Scrape-Timeout-Seconds": "0.5"}
CLEAN_ENVIRONMENT = {k: v for k, v in os.environ.items() if not k.startswith("GPUTALLY_")}
CLEAN_ENVIRONMENT["GPUTALLY_NVML_LIBRARY"] = "libnone.so"  # never this machine's own GPUs
CLEAN_ENVIRONMENT["GPUTALLY_COLLECTOR_PERFDATA"] = "false"  # nor its JVMs, unless a test asks
if IS_WINDOWS:
    CLEAN_ENVIRONMENT |= WINE_ENVIRONMENT
else:  # nor its pods, jobs and log
    CLEAN_ENVIRONMENT |= {f"GPUTALLY_COLLECTOR_{name}": "false" for name in ("KUBELET", "BATCH", "KMSG")}


def skip_all(why):
    """Exit status 77 shows as skipped in CTest."""
    print(f"skipped: {why}")
    sys.exit(77)


def main(needs_data=None, needs_file=None, needs_program=None):
    if needs_program and not shutil.which(needs_program):
        skip_all(f"{needs_program} is missing")
    if needs_data and not (DATA / needs_data).exists():
        skip_all(f"{DATA / needs_data} is missing; set GPUTALLY_TEST_DATA")
    if needs_file and not needs_file.exists():
        skip_all(f"{needs_file} is missing; scripts/test --full installs it")
    unittest.main(verbosity=2)


def eventually(produce, seconds=30):
    """The first true result of produce()."""
    deadline = time.monotonic() + seconds
    while not (result := produce()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.05)
    return result


class Page:
    def __init__(self, families):
        self.samples = [sample for family in families for sample in family.samples]
        keys = [(s.name, tuple(sorted(s.labels.items()))) for s in self.samples]
        assert len(keys) == len(set(keys)), "a series occurs twice"

    def find(self, name, /, **labels):
        return [s for s in self.samples if s.name == name and labels.items() <= s.labels.items()]

    def values(self, name, label, /, **labels):
        return {s.labels.get(label): s.value for s in self.find(name, **labels)}

    def value(self, name, /, **labels):
        """None when the series is absent."""
        found = self.find(name, **labels)
        assert len(found) <= 1, found
        return found[0].value if found else None


def call(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def run(*arguments, environment=None):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, timeout=60,
                          encoding="utf-8", env=CLEAN_ENVIRONMENT | (environment or {}))


def names_listed_by(command):
    """The first column of the table that `metrics` or `health-rules` prints."""
    return set(re.findall(r"(?m)^\| `(\w+)`", run(command).stdout))


def snapshot(*arguments, environment=None):
    result = run("snapshot", "--sample.interval=100ms", *arguments, environment=environment)
    assert result.returncode == 0, result.stderr
    return Page(parse_text(result.stdout))


class Program:
    """A process that is stopped by its id on leaving `with`."""

    stop_signal = signal.SIGTERM

    def __init__(self, command, environment=None):
        self._log = tempfile.NamedTemporaryFile()
        self.process = subprocess.Popen(list(map(str, command)), stdin=subprocess.PIPE, stdout=self._log, stderr=self._log,
                                        env=CLEAN_ENVIRONMENT | (environment or {}))

    def log(self):
        return Path(self._log.name).read_bytes().decode()

    def wait_for_log(self, pattern):
        def found():
            assert self.process.poll() is None, self.log()
            return re.search(pattern, self.log())

        return eventually(found)

    def stop(self):
        self.process.send_signal(self.stop_signal)
        try:
            return self.process.wait(20)
        finally:
            self.process.kill()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stop()
        self.process.stdin.close()
        self._log.close()


def request(port, path="/metrics", headers=None, method="GET", host="127.0.0.1", body=None, tls=None):
    connection = http.client.HTTPSConnection(host, port, timeout=20, context=tls) if tls else http.client.HTTPConnection(host, port, timeout=20)
    try:
        connection.request(method, path, body, headers or {})
        response = connection.getresponse()
        response.body = response.read()
        if response.body and response.headers["Content-Encoding"] == "gzip":
            response.body = gzip.decompress(response.body)
        return response
    finally:
        connection.close()


class Exporter(Program):
    stop_signal = signal.SIGINT if IS_WINDOWS else signal.SIGTERM  # Wine makes a Ctrl-C of it

    def __init__(self, *arguments, listen=("127.0.0.1:0",), environment=None):
        addresses = [f"--web.listen-address={address}" for address in listen]
        self._reports = tempfile.TemporaryDirectory()  # a helper's output goes nowhere
        sanitizers = {f"{name}_OPTIONS": f"log_path={self._reports.name}/report" for name in ("ASAN", "TSAN", "UBSAN")}
        super().__init__([*COMMAND, *addresses, *arguments], sanitizers | (environment or {}))
        self.port = int(self.wait_for_log(r"listening on https?://\S*:(\d+)/")[1])

    def request(self, *arguments, **options):
        return request(self.port, *arguments, **options)

    def scrape(self, headers=None):
        body = self.request(headers=OPENMETRICS | (headers or {})).body
        return Page(parse_openmetrics(body.decode()))

    def scrape_when(self, holds, headers=None, seconds=30):
        """The first page of which holds(page) is true."""
        return eventually(lambda: page if holds(page := self.scrape(headers)) else None, seconds)

    def __exit__(self, *error):
        status, log = self.stop(), self.log()
        super().__exit__()
        with self._reports as folder:
            reports = "".join(path.read_text() for path in Path(folder).iterdir())
        assert status == 0 and not reports and "Sanitizer" not in log, f"exit status {status}\n{log}{reports}"


class TestCase(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
