"""Checks each process's busy time and energy under bursts, short processes and sharing.

CUDA's events are the truth. NVML's raw answers and the kernels' times are saved, one JSON object a line.
"""

import json
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BUSY, ENERGY = "gpu_process_busy_seconds_total", "gpu_process_estimated_energy_joules_total"
# The programs that run at once: a name, a kernel's seconds, and its period. With no period, each kernel has a process of its own.
LOADS = {"bursts": [("bursts", 0.15, 0.5)], "sparse": [("sparse", 1, 15)], "short": [("short", 0.3, None)], "brief": [("brief", 1, None)],
         "shared": [("left", 0.5, 2.1), ("right", 1, 1.7)]}


def run_program(options, address, name, busy, period):
    def one_process(turns):
        command = [name, "-B", Path(__file__).with_name("cuda_load.py"), options.cuda, address, name, busy, period or busy, turns]
        return [json.loads(line) for line in subprocess.check_output(list(map(str, command)), executable=sys.executable).splitlines()]

    if period:
        return one_process(int(options.load_seconds / period) + 1)
    kernels, end = [], time.monotonic() + options.load_seconds
    while time.monotonic() < end:
        kernels += one_process(1)
    return kernels


def true_seconds(kernels):
    """By name. Kernels that overlap take equal turns."""
    seconds = {kernel["name"]: 0 for kernel in kernels}
    edges = sorted(edge for kernel in kernels for edge in (kernel["end"] - kernel["seconds"], kernel["end"]))
    for start, end in zip(edges, edges[1:]):
        running = [kernel["name"] for kernel in kernels if kernel["end"] - kernel["seconds"] < (start + end) / 2 < kernel["end"]]
        for name in running:
            seconds[name] += (end - start) / len(running)
    return seconds


def record_nvml(nvml, path, done):
    """Process samples are asked for since several times, which shows what they are the mean of."""
    newest = 0
    with open(path, "w") as file:
        while not done.wait(0.25):
            samples = nvml.samples(newest)
            if isinstance(samples, list):
                newest = max([newest, *(microseconds for microseconds, _ in samples)])
            cursors = {0, *(max(newest - seconds * 1_000_000, 0) for seconds in (1, 2, 5))}
            print(json.dumps({"time": time.time(), "samples": samples, "processes": nvml.processes(), "watts": nvml.watts(),
                              "process_samples": {cursor: nvml.process_samples(cursor) for cursor in cursors}}), file=file)


def compare_load(report, exporter, address, programs, options):
    """Returns its kernels."""
    first, start = exporter.scrape(address), time.monotonic()
    with ThreadPoolExecutor() as pool:
        kernels = sum(pool.map(lambda program: run_program(options, address, *program), programs), [])
    time.sleep(3 * options.settle)  # time without an owner waits for one
    last, seconds = exporter.scrape(address), time.monotonic() - start

    def rise(name, **labels):
        end = last(name, **labels)
        return None if end is None else end - (first(name, **labels) or 0)

    truths = true_seconds(kernels)
    busy, joules = sum(truths.values()), rise("gpu_energy_joules_total")
    report.compare(f"GPU's busy seconds under {' and '.join(truths)}", rise("gpu_busy_seconds_total"), [busy], options.load_margin * busy)
    for name, truth in truths.items():
        report.compare(f"Busy seconds of {name}", rise(BUSY, process=name), [truth], options.load_margin * truth)
        if joules is not None:
            share = (joules - (last("gpu_idle_power_watts") or 0) * (seconds - busy)) * truth / busy
            # A new context raises the GPU's power too, and no kernel explains that.
            report.compare(f"Joules of {name}", rise(ENERGY, process=name), [share, share / 2], options.load_margin * share)
    others = (rise(BUSY) or 0) - sum(rise(BUSY, process=name) or 0 for name in truths)
    report.compare(f"Others' busy seconds under {' and '.join(truths)}", others, [0], options.load_margin * busy / 2)
    return kernels


def compare_processes(report, exporter, address, nvml, options):
    options.out.mkdir(parents=True, exist_ok=True)
    done = threading.Event()
    with ThreadPoolExecutor() as pool, open(options.out / "kernels.jsonl", "w") as file:
        recording = pool.submit(record_nvml, nvml, options.out / "nvml.jsonl", done)
        try:
            for load in options.loads:
                file.writelines(json.dumps(kernel) + "\n" for kernel in compare_load(report, exporter, address, LOADS[load], options))
        finally:
            done.set()
        recording.result()
