"""Files of every kind, good and bad, under a made-up /proc."""

import fcntl
import os
import random
import struct

from fakes.perfdata import BYTES, EVENTS, HERTZ, MONOTONIC, NONE, TICKS, VARIABLE, add_publisher, entry, perfdata
from fakes.procfs import add_pod, end_process
from support.harness import Exporter, TestCase, main

GOOD = entry("good", 1)


class Files(TestCase):
    def setUp(self):
        super().setUp()
        self.proc = self.folder / "proc"

    def exporter(self, *flags):
        return Exporter("--collector.perfdata", "--no-collector.drm", f"--path.procfs={self.proc}", f"--path.logs={self.folder}", *flags)

    def scrape(self, *flags):
        with self.exporter(*flags) as exporter:
            return exporter.scrape_when(lambda page: page.find("gputally_perfdata_dropped_counters") and page.find("gputally_jvms_without_perfdata"))

    def test_counters_are_typed_by_unit_and_variability_in_either_byte_order(self):
        expected = {(EVENTS, MONOTONIC): "events_total", (EVENTS, VARIABLE): "current_events", (BYTES, MONOTONIC): "bytes_total",
                    (BYTES, VARIABLE): "size_bytes", (TICKS, MONOTONIC): "seconds_total", (TICKS, VARIABLE): "duration_seconds",
                    (HERTZ, VARIABLE): "frequency_hertz", (NONE, MONOTONIC): "units_total", (NONE, VARIABLE): "value"}
        for pid, order in enumerate("<>", 1):
            entries = [entry("sun.os.hrt.frequency", 10_000_000, order=order), entry("unlisted", "text", order=order)]
            entries += [entry(family, 30_000_000, *kind, order=order) for kind, family in expected.items()]
            entries += [entry(name, -5, order=order) for name in ("", b'"\n\xff')]
            add_publisher(self.proc, pid, perfdata(*entries, order=order), cgroup=add_pod(self.folder, pid, "shop", "web"))
        page = self.scrape()
        for pid in "12":
            self.assertEqual({(s.name, s.labels["name"]): s.value for s in page.samples if s.labels.get("pid") == pid},
                             {("perfdata_" + family, family): 3 if "seconds" in family else 3e7 for family in expected.values()}
                             | {("perfdata_value", '"\n\ufffd'): -5})
        self.assertEqual(len(page.find("perfdata_events_total", main="app", workload_namespace="shop")), 2)

    def test_what_a_jvm_gets_wrong_is_left_out(self):
        def jvm(pid, **counters):
            add_publisher(self.proc, pid, perfdata(entry("sun.os.hrt.frequency", 1000), *(
                entry(name.replace("_", "."), value) for name, value in counters.items())))

        jvm(1, sun_gc_collector_0_name="Shenandoah partial", sun_gc_collector_1_invocations=98, sun_gc_collector_1_time=5,
            sun_gc_generation_1_capacity=4096, sun_gc_generation_1_space_0_capacity=65536, sun_gc_metaspace_capacity=0, sun_gc_metaspace_used=0,
            sun_rt_javaCommand="/opt/my app/a b.jar --token x", java_property_java_class_path="/opt/my app/a b.jar")
        page = self.scrape()
        self.assertEqual(page.values("jvm_memory_pool_committed_bytes", "pool", main="a b.jar"), {"Shenandoah": 4096})
        self.assertEqual(page.find("jvm_gc_collection_seconds_count"), [])

    def test_a_bad_file_costs_only_its_own_process(self):
        def add(contents=perfdata(GOOD), **options):
            return add_publisher(self.proc, len(list(self.proc.glob("[0-9]*"))) + 1, contents, **options)

        add()
        add(perfdata(GOOD, bytes(24), GOOD, count=2**32 - 1))  # an entry of no length would loop
        add(perfdata(GOOD, struct.pack("<2I", 2**32 - 8, 20)))
        for contents in (perfdata(GOOD)[:40], b"", perfdata(GOOD) + bytes(2 << 20), perfdata(GOOD).replace(b"\x02\x00\x01", b"\x03\x00\x01", 1)):
            add(contents)
        add(own_pid=2)
        add(uid=54321)
        os.link(add(), self.folder / "second name")
        for replace in (os.mkfifo, lambda file: file.write_bytes(perfdata(GOOD)), lambda file: file.symlink_to("moved")):
            file = add()
            file.rename(file.with_name("moved"))
            replace(file)
        tmp = add().parents[1]
        tmp.rename(tmp.with_name("elsewhere"))
        tmp.symlink_to("elsewhere")
        self.assertEqual(self.scrape().values("perfdata_value", "pid"), {"1": 1, "2": 1, "3": 1})

    def test_random_damage_leaves_the_page_valid(self):
        generator = random.Random(3)
        add_publisher(self.proc, 1, perfdata(GOOD))
        for pid in range(2, 200):
            data = bytearray(perfdata(entry("a", 1), entry("b", "text"), entry("sun.gc.policy.name", "GarbageFirst"), entry("gputally.gl\tgpu_gl_value\tq\tc", 5)))
            for _ in range(3):
                data[generator.randrange(4, 230)] = generator.choice([0, 255, generator.randrange(256)])
            add_publisher(self.proc, pid, bytes(data))
        self.assertEqual(self.scrape("--perfdata.string=b").value("perfdata_value", pid="1"), 1)

    def test_files_are_never_locked_and_may_be_cut_or_outlive_their_process(self):
        files = [add_publisher(self.proc, pid, perfdata(GOOD)) for pid in (1, 2, 3)]
        with self.exporter() as exporter, open(files[0]) as held:
            exporter.scrape_when(lambda page: len(page.find("perfdata_value")) == 3)
            fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
            os.truncate(files[1], 0)
            end_process(self.proc, 3)
            exporter.scrape_when(lambda page: page.values("perfdata_value", "pid") == {"1": 1})

    def test_caps_count_what_they_drop(self):
        for pid in (1, 2, 3):
            add_publisher(self.proc, pid, perfdata(*(entry(f"c{i}", i) for i in range(5))))
        page = self.scrape("--perfdata.max-processes=2", "--perfdata.max-counters=3")
        self.assertEqual([len(page.find("perfdata_value")), page.value("gputally_perfdata_dropped_processes"),
                          page.value("gputally_perfdata_dropped_counters")], [6, 1, 4])


if __name__ == "__main__":
    main()
