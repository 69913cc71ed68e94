"""streamData archives from an independent writer."""

import os
import plistlib
import random
import struct

from fakes.sysfs import write
from fakes.xcode import archive, stream_data
from support.harness import Exporter, TestCase, main, snapshot


def changed(**members):
    root = stream_data()
    root.update(members)
    return archive(root)


def patched(table, offset, value):
    data = bytearray(stream_data()[table])
    struct.pack_into("<I", data, offset, value)
    return changed(**{table: bytes(data)})


class StreamData(TestCase):
    def flags(self):
        return f"--xcode.profiles={self.folder}", "--no-collector.drm", "--no-collector.nvml"

    def test_every_figure_in_each_form_and_place(self):
        write(self.folder / "a.gputrace/x.gpuprofiler_raw/streamData", archive(stream_data()))
        write(self.folder / "ci/7/b.gpuprofiler_raw/streamData", archive(stream_data(), wrap=True))
        write(self.folder / "c.gpuprofiler_raw", archive(stream_data()))
        os.mkfifo(self.folder / "a.gputrace/MTLBuffer-1-0")  # opening it would hang
        page = snapshot(*self.flags())
        profiles = ["a.gputrace", "c.gpuprofiler_raw", "ci/7/b.gpuprofiler_raw"]
        self.assertEqual(page.values("gpu_shader_profile_error", "profile"), dict.fromkeys(profiles, 0))
        for profile in profiles:
            def values(name, label="none"):
                return page.values("gpu_shader_" + name, label, profile=profile)

            self.assertEqual(page.value("gpu_shader_profile_info", profile=profile, device="Apple M4 Max", trace="tränce"), 1)
            self.assertEqual([values(name)[None] for name in ("capture_timestamp_seconds", "command_buffers", "encoders", "pipelines",
                                                              "replay_gpu_seconds", "kernel_spilled_bytes", "kernel_instructions", "kernel_compile_seconds")],
                             [1777414324, 3, 2, 2, 0.00916, 128, 700, 0.0125])
            self.assertEqual(values("kernel_dispatches", "kernel"), {"add": 2, "matmul": 3})
            self.assertEqual(values("kernel_registers", "kind"), {"temporary": 44, "uniform": 16})
            self.assertEqual(values("kernel_instructions_by_kind", "kind"), {"device_load": 12})
            self.assertEqual(values("encoder_dispatches", "encoder"), {"0": 3, "1": 2})
            self.assertEqual(values("encoder_cycles_ratio", "encoder"), {"0": 0.25, "1": 0.75})
            self.assertEqual(values("command_buffer_seconds", "command_buffer"), {"0": 0.001})
        timed = {s.name for s in page.samples if s.name.endswith("seconds") and {"encoder", "kernel"} & set(s.labels)}
        self.assertEqual(timed, {"gpu_shader_kernel_compile_seconds"})

    def test_a_frame_with_thousands_of_encoders(self):
        write(self.folder / "frame.gpuprofiler_raw", archive(stream_data(encoders=[(0, 1)] * 5000)))
        page = snapshot(*self.flags())
        self.assertEqual((page.value("gpu_shader_profile_error"), len(page.find("gpu_shader_encoder_dispatches"))), (0, 5000))

    def test_without_a_timebase_there_are_no_times(self):
        write(self.folder / "a.gpuprofiler_raw", changed(APSTimelineData=[archive({"ReplayerGPUTime": 0.0, "Command Buffer Timestamps": struct.pack("<2Q", 1, 9)})]))
        page = snapshot(*self.flags())
        self.assertEqual(page.value("gpu_shader_profile_error"), 0)
        self.assertEqual(page.find("gpu_shader_command_buffer_seconds") + page.find("gpu_shader_replay_gpu_seconds"), [])

    def test_a_bad_file_gives_one_log_line_and_one_series(self):
        loop, bomb, shared = [], ["x"], []
        loop.append(loop)
        for _ in range(25):
            bomb, shared = [bomb, bomb], [shared, shared]
        cases = [("truncated", archive(stream_data())[:-100]), ("cut short", b""), ("no keyed archive", plistlib.dumps(loop, fmt=plistlib.FMT_BINARY)),
                 ("no keyed archive", plistlib.dumps(bomb, fmt=plistlib.FMT_BINARY)), ("something else", archive({"a": 1})),
                 ("cyclic", changed(APSCounterData=[archive({"Derived Counter Sample Data": loop})])),
                 ("too often", changed(APSCounterData=[archive({"Derived Counter Sample Data": shared})])),
                 ("version is 6", changed(version=6)), ("not of 40 bytes", changed(encoderInfoSize=48)),
                 ("inside a record", changed(gpuCommandInfoData=bytes(33))), ("another encoder", patched("gpuCommandInfoData", 4, 1)),
                 ("pipeline 9", patched("gpuCommandInfoData", 12, 9)), ("encoder 1", patched("encoderInfoData", 40 + 28, 2)),
                 ("miscounts", patched("pipelineStateInfoData", 28, 1)), ("string 9", patched("functionInfoData", 28, 9)),
                 ("20000 series", archive(stream_data(encoders=[()] * 20_001))), ("256 MiB", b"")]
        for number, (_, contents) in enumerate(cases):
            write(self.folder / f"{number}.gpuprofiler_raw/streamData", contents)
        os.truncate(self.folder / f"{len(cases) - 1}.gpuprofiler_raw/streamData", 5 << 30)
        (self.folder / "half.gpuprofiler_raw").mkdir()
        (self.folder / "unprofiled.gputrace").mkdir()
        reasons = {f"{n}.gpuprofiler_raw": reason for n, (reason, _) in enumerate(cases)}
        reasons |= {"half.gpuprofiler_raw": "half copied", "unprofiled.gputrace": "performance data"}
        with Exporter(*self.flags(), "--sample.interval=50ms") as exporter:
            page = exporter.scrape_when(lambda p: len(p.find("gpu_shader_profile_error")) == len(reasons)
                                        and p.value("gputally_source_reads_total") > 5, seconds=120)  # slow under a sanitizer
            log = exporter.log()
        self.assertEqual({(s.name, s.value) for s in page.samples if "profile" in s.labels}, {("gpu_shader_profile_error", 1)})
        for profile, reason in reasons.items():
            (line,) = [line for line in log.splitlines() if f"profile {profile} " in line]
            self.assertIn(reason, line)

    def test_damage_at_random_never_stops_the_exporter(self):
        generator, good = random.Random(5), archive(stream_data())
        for number in range(200):
            data = bytearray(good)
            for _ in range(generator.randint(1, 4)):
                data[generator.randrange(8, len(data))] = generator.randrange(256)
            write(self.folder / f"{number}.gpuprofiler_raw", bytes(data))
        with Exporter(*self.flags()) as exporter:
            page = exporter.scrape_when(lambda p: len(p.find("gpu_shader_profile_error")) == 200)
        self.assertEqual({s.value for s in page.find("gpu_shader_profile_error")}, {0, 1})

    def test_a_file_is_parsed_again_only_when_it_changes(self):
        file, good = self.folder / "a.gpuprofiler_raw", archive(stream_data())
        write(file, good[:500])
        with Exporter(*self.flags(), "--sample.interval=50ms") as exporter:
            exporter.scrape_when(lambda p: p.value("gpu_shader_profile_error") == 1)
            write(file, good)
            reads = exporter.scrape_when(lambda p: p.value("gpu_shader_encoders") == 2).value("gputally_source_reads_total")
            twin = self.folder / ".twin"
            twin.write_bytes(bytes(len(good)))
            os.utime(twin, ns=(0, file.stat().st_mtime_ns))
            twin.replace(file)
            page = exporter.scrape_when(lambda p: p.value("gputally_source_reads_total") > reads + 5)
            self.assertEqual(page.value("gpu_shader_encoders"), 2)
            file.unlink()
            exporter.scrape_when(lambda p: not any("profile" in s.labels for s in p.samples))


if __name__ == "__main__":
    main()
