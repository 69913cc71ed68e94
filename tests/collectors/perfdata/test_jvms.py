"""Live JVMs agree with jstat, and with their own JMX."""

import os
import time
from pathlib import Path

from fakes.jvm import JDKS, Jvm, jstat
from support.harness import Exporter, TestCase, eventually, main

# JMX's names for jstat's young, full and concurrent collectors; then for eden, survivor and old.
NAMES = {
    "Serial": ("Copy", "MarkSweepCompact", None, "Eden Space", "Survivor Space", "Tenured Gen"),
    "Parallel": ("PS Scavenge", "PS MarkSweep", None, "PS Eden Space", "PS Survivor Space", "PS Old Gen"),
    "G1": ("G1 Young Generation", "G1 Old Generation", "G1 Concurrent GC", "G1 Eden Space", "G1 Survivor Space", "G1 Old Gen"),
    "Z": ("ZGC Minor Pauses", None, "ZGC Major Pauses", "ZGC Young Generation", None, "ZGC Old Generation"),
    "Z17": (None, None, "ZGC Pauses", None, None, "ZHeap")}


class Jvms(TestCase):
    def setUp(self):
        self.exporter = self.enterContext(Exporter("--collector.perfdata", "--sample.interval=100ms", "--perfdata.string=shop.region",
                                                   "--perfdata.string=sun.rt.javaCommand,java.rt.vmArgs"))

    def page_of(self, pid):
        self.exporter.scrape_when(lambda p: p.find("perfdata_events_total", pid=str(pid)))
        time.sleep(0.3)  # scrapes share a read for 250 ms
        page = self.exporter.scrape()
        page.samples = [sample for sample in page.samples if sample.labels.get("pid") == str(pid)]
        return page

    def check(self, release, gc, jvm, pid, target):
        def while_it_stands_still():  # ZGC also collects on its own
            before, page = jstat(release, "-gc", target), self.page_of(pid)
            return jstat(release, "-gc", target) == before and (page, before)

        (page, stat), names = eventually(while_it_stands_still, seconds=90), NAMES.get(f"{gc}{release}", NAMES[gc])
        for name, column in zip(names, ("YGC", "FGC", "CGC")):
            if ("gc", name) in jvm.jmx:
                self.assertEqual(page.value("jvm_gc_collection_seconds_count", gc=name), stat[column])
                self.assertAlmostEqual(page.value("jvm_gc_collection_seconds_sum", gc=name), stat[column + "T"], delta=0.001)
        used = page.values("jvm_memory_pool_used_bytes", "pool")
        eden_is_stale = release == 25 and gc != "G1"
        self.assertEqual((names[3] in used, page.value("jvm_memory_used_bytes") is None), (bool(names[3]) and not eden_is_stale, eden_is_stale))
        stat["SU"] = stat.get("S0U", 0) + stat.get("S1U", 0)
        for pool, column in zip((*names[3:], "Metaspace"), ("EU", "SU", "OU", "MU")):
            if pool in used or column in ("OU", "MU"):
                self.assertAlmostEqual(used[pool] / 1024, stat[column], delta=0.2, msg=pool)
        self.assertAlmostEqual(page.value("jvm_memory_pool_committed_bytes", pool=names[5]) / 1024, stat["OC"], delta=0.1)
        self.assertEqual(page.value("jvm_classes_loaded_total"), jstat(release, "-class", target)["Loaded"])

        self.assertLessEqual({("gc", name) for name in page.values("jvm_gc_collection_seconds_count", "gc")}
                             | {("pool", name) for name in used}, set(jvm.jmx))
        for pool, most in page.values("jvm_memory_pool_max_bytes", "pool").items():
            self.assertEqual(most, jvm.jmx["pool", pool], pool)
        self.assertEqual([page.value("jvm_memory_max_bytes"), round(page.value("jvm_start_time_seconds") * 1000), page.value("jvm_threads_current")],
                         [jvm.jmx["vm", key] for key in ("heap", "start", "threads")])
        self.assertEqual(page.value("perfdata_events_total", name="shop.orders", main="Sample"), 42)
        self.assertEqual(page.values("perfdata_string_info", "value"), {"north": 1})
        self.assertNotIn("SECRET", str(page.samples) + self.exporter.log())

    def test_each_release_and_collector(self):
        for release, gc in ((r, gc) for r in JDKS for gc in ("Serial", "Parallel", "G1", "Z") if (r, gc) != (8, "Z")):
            with self.subTest(release=release, gc=gc):
                if not JDKS[release].exists():
                    self.skipTest(f"JDK {release} is not installed")
                with Jvm(release, f"-XX:+Use{gc}GC") as jvm:
                    self.check(release, gc, jvm, jvm.process.pid, jvm.process.pid)

    def test_a_jvm_in_its_own_pid_and_mount_namespace(self):
        if os.geteuid() != 0:
            self.skipTest("making namespaces needs root")
        # Only the JVM's own folder is hidden, since the build may be in /tmp too.
        hide = 'mkdir -p /tmp/hsperfdata_root && mount -t tmpfs -o mode=755 none /tmp/hsperfdata_root && exec "$@"'
        with Jvm(17, "-XX:+UseG1GC", wrapper=["unshare", "--pid", "--mount", "--kill-child", "--mount-proc", "sh", "-c", hide, "sh"]) as jvm:
            pid = int(Path(f"/proc/{jvm.process.pid}/task/{jvm.process.pid}/children").read_text())
            self.check(17, "G1", jvm, pid, f"file:///proc/{pid}/root/tmp/hsperfdata_root/1")

    def test_a_deleted_file_is_still_read_and_a_killed_jvms_is_not(self):
        with Jvm(17) as jvm:
            pid = str(jvm.process.pid)
            self.page_of(pid)
            (file,) = Path("/tmp").glob(f"hsperfdata_*/{pid}")
            file.unlink()
            if os.geteuid() == 0:
                with Exporter("--collector.perfdata") as late:
                    late.scrape_when(lambda page: page.find("jvm_threads_current", pid=pid))
            self.assertTrue(self.page_of(pid).find("jvm_threads_current"))
            jvm.process.kill()  # and not yet waited for
            eventually(lambda: not self.exporter.scrape().find("jvm_threads_current", pid=pid))

    def test_a_jvm_without_a_file_is_counted_and_the_flag_is_named(self):
        with Jvm(17, "-XX:+PerfDisableSharedMem") as jvm:
            self.exporter.wait_for_log(f"process {jvm.process.pid} .*PerfDisableSharedMem")
            self.exporter.scrape_when(lambda page: page.value("gputally_jvms_without_perfdata"))


if __name__ == "__main__":
    main(needs_file=JDKS[17])
