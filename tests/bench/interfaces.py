"""What each thing that users call costs, on a small input and on one ten times as large. Each function gives milliseconds of CPU."""

import subprocess
import time

from bench.machines import make_cards, once_it_shows, with_clients
from bench.measure import child_cpu_ms
from fakes.kubelet import Kubelet, listing, plugin
from fakes.nvidia import HEALTHY_H100, NvidiaMachine
from support.harness import BUILD, run
from support.processes import cpu_seconds


def command(*words):
    def cost(folder, cards):
        flag = make_cards(folder, cards)
        return child_cpu_ms(lambda: run(words[0], flag, *words[1:]), 3)

    return cost


def second_of_run(folder, cards):
    flag = make_cards(folder, cards)
    short, long = (child_cpu_ms(lambda: run("run", flag, "--", "sleep", seconds), 1) for seconds in (1, 9))
    return (long - short) / 8


def per_call(exporter, call, times):
    before = cpu_seconds(exporter)
    for _ in range(times):
        call()
    return (cpu_seconds(exporter) - before) / times * 1e3


def status_page(folder, workloads):
    with with_clients(folder, workloads) as exporter:
        return per_call(exporter, lambda: (exporter.request("/"), time.sleep(0.3)), 20)


def top_of_processes(folder, count):
    with with_clients(folder, count) as exporter:
        flags = [word for word in exporter.process.args if str(word).startswith(("--path", "--workloads"))]
    return child_cpu_ms(lambda: run("top", *flags), 2)


def kubelet_poll(folder, pods):
    reply = listing({f"team/pod-{n}/main": plugin("nvidia.com/gpu", f"GPU-{n % 8}::{n}") for n in range(pods)})
    machine = NvidiaMachine(folder, 8, HEALTHY_H100)
    with Kubelet(folder, reply) as kubelet, machine.exporter(kubelet.flag, "--collector.kubelet", interval="1s") as exporter:
        once_it_shows(exporter, b"\ngpu_allocation_info", 8)
        return per_call(exporter, lambda: time.sleep(2), 6)


def kernel_log(folder, records):
    (folder / "kmsg").write_text("".join(f"4,{n},{n},-;NVRM: Xid (PCI:0000:01:00): 13, pid={n}, Graphics Exception\n" for n in range(records)))
    flag = make_cards(folder / "sys", 1)
    return child_cpu_ms(lambda: run("check", flag, "--collector.kmsg", f"--path.devfs={folder}"), 3)


def xcode_export(folder, encoders):
    rows = [["Thumbnails", "Name", "Execution Cost", *(f"Counter {n}" for n in range(20))],
            *(["-", f"{n} Compute Encoder {n} 0x1", "0.1%", *["1,234"] * 20] for n in range(encoders))]
    (folder / "counters.txt").write_text("".join("\t".join(row) + "\n" for row in rows))
    return child_cpu_ms(lambda: run("snapshot", f"--xcode.profiles={folder}"), 3)


def library(name):
    def cost(folder, count):
        argument = make_cards(folder, count).split("=")[1] if name.startswith("session") else count
        return float(subprocess.check_output([BUILD / "tests/library_costs", name, str(argument)]))

    return cost


# Each has the unit of its input, and the small size.
INTERFACES = {
    "`snapshot`": (command("snapshot"), "cards", 8), "`doctor`": (command("doctor"), "cards", 8), "`check`": (command("check"), "cards", 8),
    "`top --once`": (top_of_processes, "processes", 100), "`run -- true`": (command("run", "--", "true"), "cards", 8),
    "Each second of `run`": (second_of_run, "cards", 8), "The status page": (status_page, "workloads", 100),
    "2 s with a poll of the kubelet": (kubelet_poll, "pods", 110), "`check` with a kernel log": (kernel_log, "XIDs", 10_000),
    "`snapshot` with an Xcode export": (xcode_export, "encoders", 80), "`Monitor::families()`": (library("session_families"), "cards", 8),
    "A `Session`'s reading": (library("session_reading"), "cards", 8), "Making and setting PerfData counters": (library("perfdata"), "counters", 2000),
}
