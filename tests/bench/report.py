"""Prints gputally's cost as Markdown. It asserts no speed."""

import argparse
import contextlib
import statistics
import tempfile
import time
from pathlib import Path

from bench.measure import (child_cpu_ms, idle_percents, idle_processes, ms_to_first_answer, ms_to_stop, rss_mib, scrape_costs_ms,
                           series)
from fakes.gl_program import GlProgram, fake_driver, mesa_iris
from fakes.jvm import Jvm, jstat
from fakes.nvidia import H100, NvidiaMachine
from fakes.procfs import add_pod, add_process
from fakes.sysfs import Card
from support.harness import BINARY, CLEAN_ENVIRONMENT, Exporter, Program, eventually
from support.prometheus import free_port


class NodeExporter(Program):
    def __init__(self, sysfs):
        self.port = free_port()
        super().__init__(["prometheus-node-exporter", f"--web.listen-address=127.0.0.1:{self.port}",
                          f"--path.sysfs={sysfs}", "--collector.disable-defaults", "--collector.drm",
                          "--collector.hwmon"])
        self.wait_for_log("Listening on")


def row(measure, *values):
    print(f"| {measure} | " + " | ".join(f"{value:.3g}" if value < 100 else f"{value:.0f}" for value in values) + " |")


def heading(*columns):
    print("\n| " + " | ".join(columns) + " |\n" + "|---" * len(columns) + "|")


def make_cards(folder, count):
    for number in range(count):
        Card(folder, number)
    return f"--path.sysfs={folder}"


def beside_node_exporter(folder, options):
    with Exporter(make_cards(folder, 8)) as ours, NodeExporter(folder) as peer:
        both = (ours, peer)
        heading("8 AMD cards", "gputally", "node_exporter", "Ratio")
        for measure, (mine, theirs) in {"Series": [series(program) for program in both],
                                        "CPU per scrape, ms": scrape_costs_ms(both, options.scrapes),
                                        "RSS, MiB": [rss_mib(program) for program in both]}.items():
            row(measure, mine, theirs, mine / theirs)


def growth(folder, options):
    with Exporter(make_cards(folder / "8", 8)) as few, Exporter(make_cards(folder / "80", 80)) as many:
        both = (few, many)
        heading("gputally", "8 cards", "80 cards", "Ratio")
        for measure, (small, large) in {
                "CPU per scrape, ms": scrape_costs_ms(both, options.scrapes),
                "CPU between scrapes, % of a core": idle_percents(both, options.idle_seconds),
                "RSS, MiB": [rss_mib(program) for program in both]}.items():
            row(measure, small, large, large / small)


def nvidia(folder, options):
    machine = NvidiaMachine(folder, 8, H100 | {"Compute": "1 100 0 2 100 0", "ProcessUtilization": "1 30 0 0 2 10 0 0"})
    for pid in (1, 2):
        add_process(folder / "proc", pid, "python", add_pod(folder / "log", pid, "team", f"pod-{pid}"))
    with machine.exporter(interval="1s") as exporter:
        exporter.scrape_when(lambda page: page.find("gpu_sm_active_seconds_total"))
        heading("8 fake H100s, 18 NVLinks and 2 pods each", "gputally")
        row("Series", series(exporter))
        row("CPU per scrape, ms", *scrape_costs_ms([exporter], options.scrapes))
        row("CPU between scrapes, % of a core", *idle_percents([exporter], options.idle_seconds))
        row("RSS, MiB", rss_mib(exporter))


def process_tracking(folder, options):
    flag = make_cards(folder, 1)
    heading("Real processes of 20 descriptors each", "Tracking, % of a core", "RSS, MiB")
    for count in (1000, 10000):
        with idle_processes(count), Exporter(flag) as on, Exporter(flag, "--no-workloads.enabled", "--no-collector.perfdata") as off:
            on.scrape_when(lambda page: page.find("gputally_unreadable_processes"))
            tracking, baseline = idle_percents([on, off], 50)  # one whole round of the search
            row(f"{count:,}", tracking - baseline, rss_mib(on))


def applications(folder, options):
    count = 20
    with Exporter("--no-collector.perfdata") as without, Exporter() as exporter, contextlib.ExitStack() as stack:
        jvms = [stack.enter_context(Jvm(17)) for _ in range(count)]
        exporter.scrape_when(lambda page: len(page.find("jvm_threads_current")) >= count)
        time.sleep(6)  # young processes are searched more often
        with_jvms, baseline = scrape_costs_ms([exporter, without], options.scrapes)
        ours, theirs = (with_jvms - baseline) / count, child_cpu_ms(lambda: jstat(17, "-gc", jvms[0].process.pid))
    heading("CPU per JVM and reading, ms", "gputally", "jstat -gc", "Times less")
    row(f"{count} JVMs", ours, theirs, theirs / ours)

    rows = [f"Q\t1\t{name}\t{8 * size}\t{size}\t0\t0\n" + "".join(f"C\t1\tc{i}\t{8 * i}\t8\t0x94F0\t0x94F9\t0\n" for i in range(size))
            for name, size in (("Pipeline Statistics Registers", 20), ("Render Metrics Basic set", 52))]
    (folder / "table").write_text("".join(rows))
    heading("A GL frame, µs", "Plain", "Preloaded", "Added")
    for name, driver, frames in (("Fake driver, 72 counters", fake_driver(folder / "table"), 200_000),
                                 ("Mesa iris on a stubbed kernel", mesa_iris(folder), 20_000)):
        with GlProgram(folder / "gl", driver, frames, preload="") as plain, GlProgram(folder / "gl", driver, frames) as preloaded:
            row(name, plain.microseconds, preloaded.microseconds, preloaded.microseconds - plain.microseconds)


def start_and_stop(folder, options):
    flag, port = make_cards(folder, 7), free_port()
    last = Card(folder, 7)
    command = [BINARY, flag, f"--web.listen-address=127.0.0.1:{port}"]
    starts = [ms_to_first_answer(lambda: Program(command), port) for _ in range(5)]
    stops = []
    for _ in range(5):
        with Exporter(flag) as exporter:
            stops.append(ms_to_stop(exporter))
    with Exporter(flag) as exporter:
        exporter.scrape()
        last.hang("gpu_busy_percent")
        eventually(lambda: not all(sample.value for sample in exporter.scrape().find("gpu_up")))
        stuck = ms_to_stop(exporter)
    heading("8 cards", "ms")
    row("Start to first full scrape, median of 5", statistics.median(starts))
    row("SIGTERM to exit, worst of 5", max(stops))
    row("SIGTERM to exit, with a stuck GPU", stuck)


def main():
    parts = {part.__name__: part for part in (beside_node_exporter, growth, nvidia, process_tracking, applications, start_and_stop)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--scrapes", type=int, default=100)
    parser.add_argument("--idle-seconds", type=float, default=30)
    options = parser.parse_args()
    del CLEAN_ENVIRONMENT["GPUTALLY_COLLECTOR_PERFDATA"]  # as users run it
    for name, part in parts.items():
        if options.only in (None, name):
            with tempfile.TemporaryDirectory() as folder:
                part(Path(folder), options)


if __name__ == "__main__":
    main()
