"""A real Prometheus bills short jobs in full, with the README's query. JOBS, JOB_SECONDS and SCRAPE_SECONDS change the run."""

import http.client
import os
import re
import time

from fakes.procfs import add_pod, add_process, end_process
from fakes.sysfs import Card, write
from support.harness import OPENMETRICS, REPOSITORY, Exporter, Page, TestCase, eventually, main, parse_openmetrics, parse_text
from support.prometheus import Prometheus

JOBS, JOB_SECONDS, SCRAPE_SECONDS, SETTLE_SECONDS = (float(os.environ.get(name, usual)) for name, usual in {
    "JOBS": 8, "JOB_SECONDS": 2, "SCRAPE_SECONDS": 3, "SETTLE_SECONDS": 12}.items())
WATTS, ENERGY = 300, "gpu_process_estimated_energy_joules_total"
AS_PROMETHEUS = {"X-Prometheus-Scrape-Timeout-Seconds": "10"}


class NewSeries(TestCase):
    def setUp(self):
        super().setUp()
        self.card = Card(self.folder / "sys", 0, {"gpu_busy_percent": 0, "HW/power1_average": 30_000_000, "HW/power1_cap": 350_000_000})
        for tree in ("proc", "log"):
            (self.folder / tree).mkdir()
        self.exporter = self.enterContext(Exporter(f"--path.sysfs={self.folder}/sys", f"--path.procfs={self.folder}/proc", f"--path.logs={self.folder}/log"))

    def run_job(self, pid, seconds):
        """Returns for how long it worked."""
        def fdinfo(worked):
            return self.card.fdinfo(pid, engine_gfx=f"{int(worked * 1e9)} ns")

        add_process(self.folder / "proc", pid, "job", add_pod(self.folder / "log", pid, "team", f"pod-{pid}"), {3: ("/dev/dri/card0", fdinfo(0))})
        self.card.set({"gpu_busy_percent": 100, "HW/power1_average": WATTS * 1_000_000})
        start = time.monotonic()
        while (worked := time.monotonic() - start) < seconds:
            write(self.folder / f"proc/{pid}/fdinfo/3", fdinfo(worked))
            time.sleep(0.02)
        self.card.set({"gpu_busy_percent": 0, "HW/power1_average": 30_000_000})
        end_process(self.folder / "proc", pid)
        return worked

    def test_two_scrapers_each_get_the_whole_bill(self):
        (query,) = re.findall(r"`(sum by \(workload_namespace\) .*?)`", (REPOSITORY / "README.md").read_text())
        jobs = {name: (self.exporter.port, f"{SCRAPE_SECONDS:.0f}s") for name in ("one", "two")}
        with Prometheus(self.folder, jobs) as prometheus:
            eventually(lambda: prometheus.query("count(gpu_up) == 2"), seconds=60 + SCRAPE_SECONDS)
            self.run_job(99, 3.5)  # the GPU is then watched closely, as it is on a busy machine
            worked = sum(self.run_job(100 + job, JOB_SECONDS) for job in range(int(JOBS)))
            time.sleep(SETTLE_SECONDS)
            billed = prometheus.value(query) / len(jobs)
            # increase() adds half a scrape interval at a series' end, which weighs more in so short a run.
            stored = [prometheus.value(f'sum(max_over_time({ENERGY}{{job="{job}"}}[1d]) - min_over_time({ENERGY}{{job="{job}"}}[1d]))') for job in jobs]
            self.assertNotRegex(prometheus.log(), "level=(warn|error)")
        truth = WATTS * (worked + 3.5)
        print(f"Of the truth: stored {stored[0] / truth:.1%}, billed {billed / truth:.1%}")
        self.assertAlmostEqual(*stored, delta=0.001 * truth)
        # A busy test machine loses part of a job. The simulator has the exact targets.
        self.assertTrue(0.8 < stored[0] / truth < 1.05 and 0.999 < billed / stored[0] < 1.25, (truth, stored, billed))

    def test_only_a_scraper_that_keeps_its_connection_gets_the_zero_and_only_once(self):
        def scrape(connection, headers):
            connection.request("GET", "/metrics", headers=headers)
            body = connection.getresponse().read().decode()
            return Page((parse_openmetrics if "Accept" in headers else parse_text)(body)).find(ENERGY)

        kept = [(http.client.HTTPConnection("127.0.0.1", self.exporter.port), headers) for headers in (AS_PROMETHEUS, AS_PROMETHEUS | OPENMETRICS, {})]
        for connection, headers in kept:
            self.addCleanup(connection.close)
            self.assertEqual(scrape(connection, headers), [])
        start = time.time()
        self.run_job(100, 4.5)
        self.exporter.scrape_when(lambda page: page.value(ENERGY), AS_PROMETHEUS)  # each on a new connection
        for connection, headers in kept:
            (first,), (second,) = scrape(connection, headers), scrape(connection, headers)
            self.assertEqual((first.value == 0, first.timestamp is not None), (bool(headers),) * 2)
            self.assertTrue(not headers or start < float(first.timestamp) < start + 4.5)
            self.assertTrue(second.value > 0 and second.timestamp is None)

    def test_kept_connections_are_bounded_and_their_places_are_freed(self):
        def is_kept():
            connection = http.client.HTTPConnection("127.0.0.1", self.exporter.port)
            connections.append(connection)
            connection.request("GET", "/metrics", headers=AS_PROMETHEUS)
            response = connection.getresponse()
            response.read()
            return response.headers["Connection"] == "keep-alive"

        connections = []
        self.addCleanup(lambda: [connection.close() for connection in connections])
        self.assertEqual([is_kept() for _ in range(130)], [True] * 16 + [False] * 114)
        connections[0].close()
        eventually(is_kept)


if __name__ == "__main__":
    main()
