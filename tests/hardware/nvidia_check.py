"""Checks gputally against a real NVIDIA GPU, which nothing else should be using.

It needs the driver and Python 3.9, and nothing else: scripts/hardware-check packs it with the
exporter and the exporter's libraries.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from pathlib import Path

import smi
from cuda_load import Load
from nvml_timing import Nvml
from process_check import LOADS, compare_processes

HERE = Path(__file__).resolve().parent
# How far a figure may move between nvidia-smi's reading and ours: absolute, and relative.
TOLERANCES = {"celsius": (3, 0), "watts": (10, 0.15), "ratio": (0.06, 0), "bytes": (2 << 20, 0), "hertz": (0, 0.05)}
# Drivers from Ada on still give these, though nvidia-smi shows margins instead.
UNSHOWN = ("gpu_temperature_limit_celsius", "gpu_temperature_shutdown_celsius")


class Exporter:
    def __init__(self, options):
        self.log = tempfile.NamedTemporaryFile()
        self.process = subprocess.Popen(
            [options.exporter, "--web.listen-address=127.0.0.1:0", f"--nvml.library={options.nvml}", *options.exporter_flag],
            stderr=self.log, env={**os.environ, "LD_LIBRARY_PATH": f"{HERE}/lib:{os.environ.get('LD_LIBRARY_PATH', '')}"})

    def wait_until_listening(self):
        for _ in range(300):
            if found := re.search(r'http://[^"]+', Path(self.log.name).read_text()):
                self.url = found[0]
                return
            time.sleep(0.1)
        raise TimeoutError("the exporter did not start")

    def scrape(self, address):
        """A function that gives the sum of a GPU's matching series, or None."""
        page = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(self.url, timeout=10).read().decode()
        lines = [line for line in page.splitlines() if f'gpu="{address}"' in line or line.startswith(("process_", "gputally_helper_"))]

        def value(name, **labels):
            found = [float(line.rsplit(" ", 1)[1]) for line in lines if re.match(name + "[{ ]", line)
                     and all(f'{key}="{text}"' in line for key, text in labels.items())]
            return sum(found) if found else None

        value.families = sorted({re.match(r"\w+", line)[0] for line in lines})
        return value


class Report:
    def __init__(self):
        self.failures = 0
        print("| Check | gputally | Reference | |\n|---|---|---|---|")

    def compare(self, what, ours, references, margin):
        """Ours must lie between the references, give or take the margin, or be absent with them."""
        known = [value for value in references if value is not None]
        good = not known if ours is None else bool(known) and min(known) - margin <= ours <= max(known) + margin
        self.failures += not good
        print(f"| {what} | {ours} | {references[0]} | {'ok' if good else 'FAILED'} |")


def ask_smi(options):
    return smi.parse_text(subprocess.check_output([options.smi, "-q", "-i", str(options.gpu)], text=True))[0]


def compare_gauges(report, exporter, options):
    before = ask_smi(options)
    value = exporter.scrape(before.address)
    after = ask_smi(options)
    for (series, labels, first), (_, _, second) in zip(before.expected(), after.expected()):
        if first is None and series in UNSHOWN:
            continue
        absolute, relative = TOLERANCES.get(series.rsplit("_", 1)[1], (0, 0))
        report.compare(" ".join([series, *labels.values()]), value(series, **labels), [first, second],
                       max(absolute, relative * (first or 0)))
    for instance, _, used in before.slices():
        report.compare(f"slice {instance} memory", value("gpu_partition_memory_used_bytes", partition=instance), [used], 2 << 20)
    for series, text in (("gpu_performance_residency_seconds_total", "Performance State"),
                         ("gpu_recovery_action_info", "GPU Recovery Action"), ("gpu_info", "GPU UUID")):
        label = {"gpu_info": "uuid", "gpu_recovery_action_info": "action"}.get(series, "state")
        for shown in before.texts(text, "")[:1]:
            shown = shown.lower().replace(" ", "_") if label == "action" else shown
            report.compare(f"{series} has {shown}", int(value(series, **{label: shown}) is not None), [int(shown != "n/a")], 0)


def compare_totals(report, exporter, load, nvml, options):
    watts, done = [], threading.Event()

    def sample_power():
        while not done.wait(0.02):
            watts.append(nvml.watts())

    def capped_seconds(gpu):
        microseconds = gpu.number("Clocks Event Reasons Counters/SW Power Capping", "")
        return None if microseconds is None else microseconds / 1e6

    gpu = ask_smi(options)
    first, start = exporter.scrape(gpu.address), time.monotonic()
    threading.Thread(target=sample_power, daemon=True).start()
    busy = load.run(options.seconds, options.duty)
    time.sleep(options.settle)
    last, seconds = exporter.scrape(gpu.address), time.monotonic() - start
    done.set()

    def rate(name, **labels):
        end = last(name, **labels)
        return None if end is None else (end - (first(name, **labels) or 0)) / seconds

    duty = None if gpu.slices() else busy / seconds
    report.compare("Busy share, against the load's duty", rate("gpu_busy_seconds_total"), [duty], options.margin)
    power = None if None in watts else statistics.mean(watts)
    report.compare("Energy per second, against mean power", rate("gpu_energy_joules_total"), [power], options.margin * (power or 0))
    if capped_seconds(gpu) is not None:
        capped = (capped_seconds(ask_smi(options)) - capped_seconds(gpu)) / seconds
        report.compare("Share of time power-capped", rate("gpu_throttled_seconds_total", reason="power") or 0, [capped], options.margin)
    print(f"\nRates under a duty of {busy / seconds:.3f}, to judge by eye:\n\n| Family, summed | Per second |\n|---|---|")
    for family in (name for name in last.families if name.endswith("_total")):
        print(f"| {family} | {rate(family):.6g} |")
    print(f"\nRSS of gputally: {last('process_resident_memory_bytes') / 2**20:.1f} MiB, "
          f"and of its helper: {last('gputally_helper_resident_memory_bytes') / 2**20:.1f} MiB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpu", type=int, default=0, help="nvidia-smi's index")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--duty", type=float, default=0.4)
    parser.add_argument("--margin", type=float, default=0.03, help="of the rates, as a share")
    parser.add_argument("--settle", type=float, default=4, help="quiet seconds before and after the load")
    parser.add_argument("--loads", nargs="*", choices=LOADS, default=list(LOADS), help="with which to check processes")
    parser.add_argument("--load-seconds", type=float, default=45)
    parser.add_argument("--load-margin", type=float, default=0.1, help="of a process's figures, as a share")
    parser.add_argument("--out", type=Path, default=os.environ.get("OUT", HERE / "results"), help="for NVML's raw samples and the kernels' times")
    parser.add_argument("--exporter-flag", action="append", default=[])
    for name, default in (("exporter", HERE / "gputally"), ("smi", "nvidia-smi"), ("nvml", "libnvidia-ml.so.1"), ("cuda", "libcuda.so.1")):
        parser.add_argument(f"--{name}", default=default)
    options = parser.parse_args()

    gpu = ask_smi(options)
    print(f"{gpu.texts('Product Name', '')[0]}, driver {gpu.driver}\n")
    load, nvml, exporter = Load(options.cuda, gpu.address), Nvml(options.nvml, options.gpu), Exporter(options)
    try:
        exporter.wait_until_listening()
        time.sleep(options.settle)
        report = Report()
        compare_gauges(report, exporter, options)
        if not gpu.slices():  # the driver gives no process's time under MIG
            compare_processes(report, exporter, gpu.address, nvml, options)
        compare_totals(report, exporter, load, nvml, options)
    finally:
        exporter.process.terminate()
        exporter.process.wait()
        print("\nThe exporter's log:\n" + Path(exporter.log.name).read_text())
    print("| NVML call | Status | Median µs |\n|---|---|---|")
    for name, status, microseconds in nvml.timings():
        print(f"| {name} | {status} | {microseconds:.0f} |")
    print(f"\nRaw samples are in {options.out}\n{report.failures} checks failed")
    sys.exit(bool(report.failures))


if __name__ == "__main__":
    main()
