"""A machine whose GPUs hang, vanish, reset and return while programs come and go, by a seed."""

import contextlib
import itertools
import os
import random
import signal
import time

from fakes.jvm import JDKS, Jvm
from fakes.kubelet import Kubelet, listing, plugin
from fakes.nvidia import NvidiaMachine
from fakes.perfdata import EVENTS, MONOTONIC, add_publisher, entry, perfdata
from fakes.procfs import add_pod, add_process, end_process
from fakes.sysfs import Card, write
from support.processes import children


class Chaos:
    """Each spell is a generator that yields how long to wait, and undoes itself when closed."""

    def __init__(self, folder, seed):
        self.folder, self.random, self.pids = folder, random.Random(seed), itertools.count(5_000_000)
        self.nvidia = NvidiaMachine(folder, 2)
        self.cards = [Card(folder / "sys", number) for number in range(4)]
        self.spells, self.count, self.exporter_pid = {}, 0, None
        self.pods, self.kubelet = {}, Kubelet(folder, listing({}))
        (folder / "kmsg").touch()
        self.flags = ["--collector.kubelet", self.kubelet.flag, "--collector.kmsg", f"--path.devfs={folder}"]

    def hang(self, number):
        self.cards[number].hang("gpu_busy_percent")
        try:
            yield self.random.uniform(0.5, 6)
        finally:
            self.cards[number].resume("gpu_busy_percent", self.random.randrange(101))

    def vanish(self, number):
        self.cards[number].unplug()
        try:
            yield self.random.uniform(1, 14)
        finally:
            self.cards[number] = Card(self.folder / "sys", number)

    def reset(self, number):
        for replays in (self.random.randrange(900), 0):
            self.cards[number].set({"pcie_replay_count": replays})
            yield 2

    def upset_nvidia(self, number):
        key, answer = self.random.choice([("*", "hang"), ("*", "error 15"), ("*", "segfault"), ("TotalEnergyConsumption", 1),
                                          ("PcieReplayCounter", 0)])
        self.nvidia.set({f"{number}.{key}": answer})
        try:
            yield self.random.uniform(0.5, 4)
        finally:
            self.nvidia.set({f"{number}.{key}": None})

    def kill_helpers(self, number):
        for helper in children(self.exporter_pid):
            with contextlib.suppress(ProcessLookupError):
                os.kill(helper, signal.SIGKILL)
        yield self.random.uniform(1, 6)

    def hold(self, number):
        name = f"team/holder-{next(self.pids)}/main"
        self.pods[name] = plugin("nvidia.com/gpu", f"GPU-{number % 2}::{number}")
        try:
            self.kubelet.reply, self.kubelet.mood = listing(self.pods), self.random.choice(["", "", "", "", "limited", "cut"])
            yield self.random.uniform(1, 10)
        finally:
            del self.pods[name]
            self.kubelet.reply, self.kubelet.mood = listing(self.pods), ""

    def flood_log(self, number):
        head = f"4,1,{round(time.monotonic() * 1e6)},-;"
        with (self.folder / "kmsg").open("a") as log:
            log.write(f"{head}NVRM: Xid (PCI:0000:a0:00): 13, Graphics Exception\n{head}eth0: link is up\n" * 2000)
        yield self.random.uniform(1, 8)

    def run_client(self, number):
        pid, card, start = next(self.pids), self.cards[number % 4], time.monotonic()

        def fdinfo():
            return card.fdinfo(pid, memory_vram="4096 KiB", engine_gfx=f"{int((time.monotonic() - start) * 1e8)} ns")

        add_process(self.folder / "proc", pid, "job", add_pod(self.folder / "log", pid, "team", f"pod-{pid}"), {3: (f"/dev/dri/card{number % 4}", fdinfo())})
        try:
            for _ in range(self.random.randrange(1, 8)):
                yield 0.5
                write(self.folder / f"proc/{pid}/fdinfo/3", fdinfo())
        finally:
            end_process(self.folder / "proc", pid)
            next(self.folder.glob(f"log/containers/pod-{pid}_*")).unlink()

    def run_publisher(self, number):
        pid = next(self.pids)
        add_publisher(self.folder / "proc", pid, perfdata(entry("app.events", number, EVENTS, MONOTONIC)))
        try:
            yield self.random.uniform(0.2, 4)
        finally:
            end_process(self.folder / "proc", pid)

    def run_jvm(self, number):
        with Jvm(17) as jvm:
            link = self.folder / f"proc/{jvm.process.pid}"
            link.symlink_to(f"/proc/{jvm.process.pid}")
            try:
                yield self.random.uniform(5, 15)
            finally:
                link.unlink()

    def step(self):
        now = time.monotonic()
        subject, kinds, many = self.random.choices(
            [("card", [self.hang, self.vanish, self.reset], 4), ("nvidia", [self.upset_nvidia], 2), ("client", [self.run_client], 12),
             ("publisher", [self.run_publisher], 4), ("jvm", [self.run_jvm], 1), ("helper", [self.kill_helpers], 1),
             ("holder", [self.hold], 4), ("log", [self.flood_log], 1)], [3, 1, 30, 10, 5 * JDKS[17].exists(), 1, 4, 2])[0]
        number, kind = self.random.randrange(many), self.random.choice(kinds)
        if (subject, number) not in self.spells:
            self.spells[subject, number] = now, kind(number)
            self.count += 1
        for key, (due, spell) in list(self.spells.items()):
            if due <= now:
                pause = next(spell, None)
                self.spells[key] = now + (pause or 0), spell
                if pause is None:
                    del self.spells[key]

    def heal(self):
        while self.spells:
            self.spells.popitem()[1][1].close()
