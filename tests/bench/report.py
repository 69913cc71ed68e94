"""Prints gputally's cost as Markdown. It asserts no speed."""

import argparse
import contextlib
import statistics
import tempfile
import time
from pathlib import Path

from bench.interfaces import INTERFACES
from bench.machines import NodeExporter, StockExposer, make_cards, under_churn, with_clients, with_eight_h100s, with_publishers
from bench.measure import child_cpu_ms, idle_percents, idle_processes, kept_scrape_costs_ms, ms_to_first_answer, ms_to_stop, scrape_costs_ms, series
from fakes.certificates import client, issue, login, users
from fakes.gl_program import PIPELINE, RENDER, GlProgram, fake_driver, mesa_iris
from fakes.jvm import Jvm, jstat
from fakes.sysfs import Card
from support.harness import BINARY, CLEAN_ENVIRONMENT, REPOSITORY, Exporter, Page, Program, eventually, parse_text, request
from support.processes import rss_mib, threads
from support.prometheus import Prometheus, free_port

YOUTH_SECONDS = 12  # until then, new processes and absent files are looked at more often


def row(measure, *values):
    print(f"| {measure} | " + " | ".join(f"{value:.3g}" if value < 100 else f"{value:.0f}" for value in values) + " |")


def heading(*columns):
    print("\n| " + " | ".join(columns) + " |\n" + "|---" * len(columns) + "|")


def beside_node_exporter(folder, options):
    with Exporter(make_cards(folder, 8)) as ours, NodeExporter(folder) as peer:
        both = (ours, peer)
        time.sleep(YOUTH_SECONDS)
        heading("8 AMD cards", "gputally", "node_exporter", "Ratio")
        for measure, (mine, theirs) in {"Series": [series(program) for program in both],
                                        "CPU per scrape, ms": scrape_costs_ms(both, options.scrapes),
                                        "RSS, MiB": [rss_mib(program) for program in both]}.items():
            row(measure, mine, theirs, mine / theirs)
        row("CPU between scrapes, % of a core", *idle_percents(both, options.idle_seconds))
        row("Threads at rest", *map(threads, both))


def tls(folder, options):
    issue(folder, "ca")
    issue(folder, "server", "ca")
    (folder / "web.yml").write_text("tls_server_config: {cert_file: server.crt, key_file: server.key}\n" + users(10, scraper="secret"))
    flag = make_cards(folder / "sys", 8)
    with Exporter(flag) as plain, Exporter(flag, f"--web.config.file={folder}/web.yml") as guarded:
        time.sleep(YOUTH_SECONDS)
        costs = kept_scrape_costs_ms([(plain, None, {}), (guarded, client(folder), login("scraper", "secret"))], options.scrapes // 3)
    heading("8 AMD cards", "Plain", "TLS and a password", "Ratio")
    row("CPU per scrape, ms", *costs, costs[1] / costs[0])


def beside_stock_exposer(folder, options):
    heading("Workloads", "Series", "Serving, ms", "With collecting, ms", "Stock Exposer, ms", "Ratio", "With collecting")
    for count in (1000, 10000):
        with with_clients(folder / str(count), count) as ours, StockExposer(folder, ours) as peer:
            time.sleep(YOUTH_SECONDS)
            (background,) = idle_percents([ours], 20)
            start = time.monotonic()
            (mine,) = scrape_costs_ms([ours], options.scrapes)
            serving = mine - background * 10 * (time.monotonic() - start) / options.scrapes
            (theirs,) = scrape_costs_ms([peer], options.scrapes // 5)
            row(f"{count:,}", series(ours), serving, mine, theirs, serving / theirs, mine / theirs)


def growth(folder, options):
    for name, count, start in (("cards", 8, lambda place, count: Exporter(make_cards(place, count))),
                               ("clients", 1000, with_clients), ("JVMs", 25, with_publishers)):
        with start(folder / name / "few", count) as few, start(folder / name / "many", 10 * count) as many:
            both = (few, many)
            time.sleep(YOUTH_SECONDS)
            heading(name, f"{count:,}", f"{10 * count:,}", "Ratio")
            for measure, (small, large) in {
                    "Series": [series(program) for program in both],
                    "CPU between scrapes, % of a core": idle_percents(both, options.idle_seconds),
                    "CPU per scrape, ms": scrape_costs_ms(both, options.scrapes // 2),
                    "RSS, MiB": [rss_mib(program) for program in both]}.items():
                row(measure, small, large, large / small)


def nvidia(folder, options):
    with with_eight_h100s(folder) as exporter:
        heading("8 fake H100s, 18 NVLinks and 2 pods each", "gputally")
        row("Series", series(exporter))
        row("CPU per scrape, ms", *scrape_costs_ms([exporter], options.scrapes))
        row("CPU between scrapes, % of a core", *idle_percents([exporter], options.idle_seconds))
        row("RSS, MiB", rss_mib(exporter))
        row("Threads at rest", threads(exporter))
        exporter.machine.set({"system.Trace": 1})
        time.sleep(300)  # the slowest values' period
        calls = exporter.machine.calls()
        row("NVML calls a second between scrapes", sum(not call.startswith(("Field.", "Gpm.")) for call in calls) / 300)
        row("The same, counting each field of a call", sum(call != "FieldValues" for call in calls) / 300)


def process_tracking(folder, options):
    flags = {}
    for percent in (0, 50):
        for number in range(8):
            Card(folder / str(percent), number).set({"gpu_busy_percent": percent * (number == 0)})
        flags[percent] = f"--path.sysfs={folder}/{percent}"
    heading("Real processes of 20 descriptors each", "8 idle cards, % of a core", "One is busy for a hidden process", "RSS, MiB")
    for count in (2000, 10000):
        with idle_processes(count), Exporter(flags[0]) as quiet, Exporter(flags[50]) as busy:
            time.sleep(30)
            with Program(["sh", "-c", "for second in $(seq 70); do sleep 1; done"]):  # a machine where none starts would be cheaper
                row(f"{count:,}", *idle_percents([quiet, busy], 60), rss_mib(quiet))


def churn(folder, options):
    heading("8 cards, each with a new process every 0.3 s", "% of a core")
    for name, count in (("AMD", 200), ("AMD", 2000), ("NVIDIA", 2000)):
        with under_churn(folder / f"{name}{count}", name == "NVIDIA", count) as exporter:
            time.sleep(YOUTH_SECONDS)
            row(f"{name}, among {count:,} processes", *idle_percents([exporter], options.idle_seconds))


def applications(folder, options):
    count = 20
    with Exporter("--no-collector.perfdata") as without, Exporter() as exporter, contextlib.ExitStack() as stack:
        jvms = [stack.enter_context(Jvm(17)) for _ in range(count)]
        exporter.scrape_when(lambda page: len(page.find("jvm_threads_current")) >= count)
        time.sleep(YOUTH_SECONDS)
        with_jvms, baseline = scrape_costs_ms([exporter, without], options.scrapes)
        ours, theirs = (with_jvms - baseline) / count, child_cpu_ms(lambda: jstat(17, "-gc", jvms[0].process.pid))
    heading("CPU per JVM and reading, ms", "gputally", "jstat -gc", "Times less")
    row(f"{count} JVMs", ours, theirs, theirs / ours)

    rows = [f"Q\t1\t{name}\t{8 * size}\t{size}\t0\t0\n" + "".join(f"C\t1\tc{i}\t{8 * i}\t8\t0x94F0\t0x94F9\t0\n" for i in range(size))
            for name, size in ((PIPELINE, 20), (RENDER, 52))]
    (folder / "table").write_text("".join(rows))
    heading("A GL frame, µs", "Plain", "Preloaded", "Added")
    for name, driver, frames in (("Fake driver, 72 counters", fake_driver(folder / "table"), 200_000),
                                 ("Mesa iris on a stubbed kernel", mesa_iris(folder), 20_000)):
        with GlProgram(folder / "gl", driver, frames, preload="") as plain, GlProgram(folder / "gl", driver, frames) as preloaded:
            row(name, plain.microseconds, preloaded.microseconds, preloaded.microseconds - plain.microseconds)


def interfaces(folder, options):
    heading("CPU, ms", "Input", "Small", "Ten times as large", "Ratio")
    for name, (cost, unit, size) in INTERFACES.items():
        small, large = (cost(Path(tempfile.mkdtemp(dir=folder)), count) for count in (size, 10 * size))
        row(f"{name} | {size:,} {unit}", small, large, large / small)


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


def fleet(folder, options):
    """A real Prometheus scrapes one exporter under many names, for six minutes."""
    with with_eight_h100s(folder) as exporter:
        hosts = [{"targets": [f"127.0.0.1:{exporter.port}"], "labels": {"instance": f"host-{n}"}} for n in range(options.hosts)]
        with Prometheus(folder, {"gputally": (exporter.port, "15s", {"static_configs": hosts})},
                        rule_files=[str(REPOSITORY / f"config/prometheus/{name}.yml") for name in ("alerts", "fleet")],
                        **{"global": {"evaluation_interval": "1m"}}) as prometheus:
            time.sleep(300)
            (cpu,) = idle_percents([prometheus], 60)
            own = Page(parse_text(request(prometheus.port).body.decode()))
            heading(f"Prometheus, {8 * options.hosts:,} H100s", "Value")
            row("GPUs up", prometheus.value("sum(instance:gpu_up:sum)"))
            row("Series", own.value("prometheus_tsdb_head_series"))
            row("CPU, % of a core", cpu)
            row("RSS, MiB", rss_mib(prometheus))
            row("All rules once, s", sum(sample.value for sample in own.find("prometheus_rule_group_last_duration_seconds")))
            for query in ("sum(rate(gpu_busy_seconds_total[5m]))", "sum(instance:gpu_busy_seconds:rate5m)"):
                start = time.monotonic()
                prometheus.query(query)
                row(f"{query}, ms", (time.monotonic() - start) * 1e3)


def main():
    for name in ("PERFDATA", "KUBELET", "BATCH", "KMSG"):  # on, as users have them
        del CLEAN_ENVIRONMENT[f"GPUTALLY_COLLECTOR_{name}"]
    parts = {part.__name__: part for part in (beside_node_exporter, tls, beside_stock_exposer, growth, nvidia, process_tracking, churn,
                                              applications, interfaces, start_and_stop, fleet)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--scrapes", type=int, default=100)
    parser.add_argument("--idle-seconds", type=float, default=30)
    parser.add_argument("--hosts", type=int, default=125, help="of eight GPUs each, for the fleet")
    options = parser.parse_args()
    for name, part in parts.items():
        if options.only == name or (options.only is None and part != fleet):
            with tempfile.TemporaryDirectory() as folder:
                part(Path(folder), options)


if __name__ == "__main__":
    main()
