"""The machines and the peers of the benchmark."""

import contextlib
import itertools
import threading

from fakes.nvidia import H100, NvidiaMachine
from fakes.perfdata import EVENTS, MONOTONIC, add_publisher, entry, perfdata
from fakes.procfs import add_pod, add_process, end_process
from fakes.sysfs import Card
from support.harness import BUILD, Exporter, Program, eventually
from support.prometheus import free_port


class NodeExporter(Program):
    def __init__(self, sysfs):
        self.port = free_port()
        super().__init__(["prometheus-node-exporter", f"--web.listen-address=127.0.0.1:{self.port}",
                          f"--path.sysfs={sysfs}", "--collector.disable-defaults", "--collector.drm",
                          "--collector.hwmon"])
        self.wait_for_log("Listening on")


class StockExposer(Program):
    def __init__(self, folder, like):
        """Serves the series that the exporter `like` has now."""
        self.port = free_port()
        (folder / "page").write_bytes(like.request().body)
        super().__init__([BUILD / "tests/stock_exposer", f"127.0.0.1:{self.port}", folder / "page"])
        self.wait_for_log("ready")


def make_cards(folder, count):
    for number in range(count):
        Card(folder, number)
    return f"--path.sysfs={folder}"


def once_it_shows(exporter, text, times):
    eventually(lambda: exporter.request().body.count(text) >= times, seconds=120)
    return exporter


def with_clients(folder, count):
    """One card. Each client is in a pod of its own, and has five series."""
    card = Card(folder / "sys", 0)
    for pid in range(1, count + 1):
        fdinfo = card.fdinfo(pid, memory_vram=f"{pid * 37} KiB", memory_gtt=f"{pid * 11} KiB", engine_gfx=f"{pid} ns", engine_compute=f"{pid} ns")
        add_process(folder / "proc", pid, "python", add_pod(folder / "log", pid, "team", f"pod-{pid}"), {3: ("/dev/dri/card0", fdinfo)})
    exporter = Exporter(f"--path.sysfs={folder}/sys", f"--path.procfs={folder}/proc", f"--path.logs={folder}/log", "--workloads.max-groups=10000")
    return once_it_shows(exporter, b"\ngpu_process_busy_seconds_total", 2 * count)


def with_publishers(folder, count):
    """Made-up JVMs with 30 counters each."""
    for pid in range(1, count + 1):
        add_publisher(folder, pid, perfdata(*(entry(f"app.counter{n}", pid * n, EVENTS, MONOTONIC) for n in range(30))))
    return once_it_shows(Exporter(f"--path.procfs={folder}"), b"\nperfdata_events_total", 30 * count)


def with_eight_h100s(folder):
    machine = NvidiaMachine(folder, 8, H100 | {"Compute": "1 100 0 2 100 0", "ProcessUtilization": "1 30 0 0 2 10 0 0"})
    for pid in (1, 2):
        add_process(folder / "proc", pid, "python", add_pod(folder / "log", pid, "team", f"pod-{pid}"))
    exporter = machine.exporter(interval="1s")
    exporter.machine = machine
    return once_it_shows(exporter, b"\ngpu_sm_active_seconds_total", 8)


@contextlib.contextmanager
def under_churn(folder, is_nvidia, idle_processes):
    """Eight cards, each of which gets a new process every 0.3 s, among made-up processes of 20 descriptors."""
    machine = NvidiaMachine(folder, 8 * is_nvidia)
    cards = [] if is_nvidia else [Card(folder / "sys", number) for number in range(8)]
    for pid in range(1, idle_processes + 1):
        add_process(folder / "proc", pid, "daemon", files={descriptor: ("/dev/null", "") for descriptor in range(20)})
    cgroup, done = add_pod(folder / "log", 1, "team", "pod"), threading.Event()

    def churn():
        for first in itertools.count(100_000, 8):
            for number, pid in enumerate(range(first, first + 8)):
                files = {3: (f"/dev/dri/card{number}", cards[number].fdinfo(pid, engine_gfx="100000000 ns"))} if cards else {}
                add_process(folder / "proc", pid, "job", cgroup, files)
            machine.set({f"{gpu}.{key}": f"{first + gpu} {rest}" for gpu in range(8) for key, rest in (("Compute", "1 0"), ("ProcessUtilization", "40 0 0"))})
            for card in cards:
                card.set({"gpu_busy_percent": 100 * (first // 8 % 2)})
            if done.wait(0.3):
                return
            for pid in range(first, first + 8):
                end_process(folder / "proc", pid)

    with machine.exporter(*["--no-collector.nvml"] * (not is_nvidia), interval="1s") as exporter:
        thread = threading.Thread(target=churn)
        thread.start()
        try:
            yield once_it_shows(exporter, b"\ngpu_process_busy_seconds_total", 8)
        finally:
            done.set()
            thread.join()
