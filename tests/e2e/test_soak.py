"""Three scrapers on a chaotic machine. SOAK_SECONDS and SOAK_SEED change the run."""

import math
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fakes.chaos import Chaos
from fakes.jvm import JDKS
from support.harness import BUILD, OPENMETRICS, Page, TestCase, eventually, main, parse_openmetrics, parse_text
from support.processes import rss_mib, thread_names, with_helpers

SECONDS, SEED = float(os.environ.get("SOAK_SECONDS", 20)), int(os.environ.get("SOAK_SEED", 1))
PHASE = min(300, SECONDS / 2)  # seconds between two measurements at rest
SCRAPE_TIMEOUT = 10  # Prometheus's default
MOST_READERS = 16  # threads: one for each probe and search that can be in a call
SCRAPERS = [(OPENMETRICS | {"Accept-Encoding": "gzip"}, parse_openmetrics), ({}, parse_text),
            ({"X-Prometheus-Scrape-Timeout-Seconds": "1"}, parse_text)]


class Soak(TestCase):
    def scrape_until_done(self, exporter, headers, parse):
        """Returns the time of each scrape, and the families that it saw."""
        totals, times = {}, []
        while not self.done.wait(1):
            start = time.monotonic()
            body = exporter.request(headers=headers).body
            times.append(time.monotonic() - start)
            page, uptime = Page(parse(body.decode())), time.monotonic() - self.start
            births = page.values("jvm_start_time_seconds", "pid")  # a long run uses pids again
            for sample in page.samples:
                if sample.name.endswith(("_total", "_count", "_sum")):
                    key = sample.name, tuple(sample.labels.items()), births.get(sample.labels.get("pid"))
                    self.assertGreaterEqual(sample.value, totals.get(key, 0), key)
                    totals[key] = sample.value
            self.assertEqual([sample for sample in page.samples if sample.labels.get("process") == "job" and "workload_pod_uid" not in sample.labels], [])
            for gpu, busy in page.values("gpu_busy_seconds_total", "gpu").items():
                self.assertLess(busy + (page.value("gpu_idle_seconds_total", gpu=gpu) or 0), uptime + 1, gpu)
                self.assertLess(page.value("gpu_energy_joules_total", gpu=gpu) or 0, 301 * uptime, gpu)
            self.assertEqual(exporter.request("/").status, 200)
        return times, {key[0] for key in totals}

    def at_rest(self, exporter, chaos):
        """Threads, descriptors and RSS, once every GPU is back and every program has gone."""
        chaos.heal()
        eventually(lambda: (page := exporter.scrape()) and len(page.find("gpu_fan_speed_rpm")) == 4 and len(page.find("gpu_sm_active_seconds_total")) == 2
                   and all(sample.value for sample in page.find("gpu_up")) and not page.find("perfdata_events_total"), seconds=60)
        pids = eventually(lambda: pids if len(pids := with_helpers(exporter)) == 2 else None, seconds=60)  # no trial is left
        descriptors = min(sum(len(list(Path(f"/proc/{pid}/fd").iterdir())) for pid in pids) for _ in range(20) if not time.sleep(0.1))
        names = [name for pid in pids for name in thread_names(pid)]
        self.assertLessEqual(names.count("reader"), MOST_READERS)
        self.assertLessEqual(names.count("civetweb-worker"), 2 + len(SCRAPERS))
        return sum(name not in ("reader", "civetweb-worker") for name in names), descriptors, round(rss_mib(exporter), 1)

    def test_every_scrape_is_right_and_nothing_grows(self):
        chaos, self.done, self.start = Chaos(self.folder, SEED), threading.Event(), time.monotonic()
        self.addCleanup(chaos.heal)
        phases = math.ceil(SECONDS / PHASE)
        with (chaos.kubelet, chaos.nvidia.exporter("--collector.perfdata", "--workloads.max-groups=16", *chaos.flags, interval="20ms") as exporter,
              ThreadPoolExecutor(3) as pool):
            chaos.exporter_pid = exporter.process.pid
            rests = [self.at_rest(exporter, chaos)]
            scrapers = [pool.submit(self.scrape_until_done, exporter, *scraper) for scraper in SCRAPERS]
            try:
                for _ in range(phases):
                    end = time.monotonic() + SECONDS / phases
                    next(chaos.kill_helpers(0))
                    while time.monotonic() < end and not any(scraper.done() for scraper in scrapers):
                        chaos.step()
                        time.sleep(0.05)
                    rests.append(self.at_rest(exporter, chaos))
            finally:
                self.done.set()
            times, families = zip(*(scraper.result() for scraper in scrapers))
            self.assertIn("cannot read the GPU", exporter.log())
            self.assertGreater(exporter.scrape().value("gputally_helper_restarts_total", source="nvml", cause="crash"), 0)
        print(f"{chaos.count} events, {sum(map(len, times))} scrapes, slowest by scraper {[round(max(each), 2) for each in times]} s\n"
              f"threads, descriptors and MiB at rest: {rests}")
        self.assertLess(max(map(max, times)), SCRAPE_TIMEOUT)
        self.assertLessEqual({"gpu_process_busy_seconds_total", "perfdata_events_total", "gpu_allocated_seconds_total", *["jvm_safepoints_total"] * JDKS[17].exists()}, set.union(*families))
        for threads, descriptors, _ in rests:
            self.assertEqual(threads, rests[0][0])
            self.assertLessEqual(descriptors, rests[0][1] + len(SCRAPERS))

        if BUILD.name == "release":  # sanitizers hold on to freed memory
            self.assertLess(max(rss for *_, rss in rests), rests[0][2] + (6 if SECONDS < 60 else 9))
            self.assertLess(rests[2][2], rests[1][2] + (2 if SECONDS < 60 else 3))
            for *_, rss in rests[4:]:  # workloads are remembered for two phases, and the heap nears its peak in a third
                self.assertLess(rss, max(early for *_, early in rests[:4]) + 1)


if __name__ == "__main__":
    main()
