"""gputally.exe as a Windows program, under Wine."""

import contextlib
import shutil
import socket
import subprocess
from pathlib import Path

from fakes.jvm import classes, jmx_report
from fakes.nvidia import NvidiaMachine
from fakes.windows_machine import ENGINES, PROCESS_VRAM, WindowsMachine, instance, pm_log
from support.harness import BINARY, BUILD, DEPS, Exporter, Program, TestCase, eventually, main, request, run, snapshot
from support.prometheus import Prometheus, free_port
from support.wine import DRIVE_C, windows_path, wine

JAVA = DEPS / "jdk-windows/Library/lib/jvm/bin/java.exe"


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class WindowsProgram(TestCase):
    def test_it_needs_only_windows_own_libraries_and_no_wmi(self):
        """WMI would need ole32.dll, and LibreHardwareMonitor 0.9.5 no longer answers there."""
        table = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", BINARY], text=True)
        imports = {line.split()[-1].lower() for line in table.splitlines() if "DLL Name" in line}
        self.assertIn("kernel32.dll", imports)
        self.assertLessEqual(imports, {f"{name}.dll" for name in ("kernel32", "msvcrt", "ws2_32", "advapi32")})

    def test_text_is_utf8_with_line_feeds(self):
        config = self.folder / "设置 é.toml"
        config.write_bytes(b"\xef\xbb\xbfdemo = true\r\n")
        result = wine(BINARY, "snapshot", f"--config.file={windows_path(config)}")
        self.assertIn(b'driver="demo"', result.stdout)
        self.assertNotIn(b"\r", result.stdout + result.stderr)
        self.assertRegex(run("--config.file=C:\\没有.toml").stderr, "没有.toml: No such file")

    def test_run_passes_the_command_line_and_the_status_on(self):
        result = run("run", "--demo", "--", "cmd", "/c", "echo one  two& exit 3")
        self.assertEqual((result.returncode, result.stdout), (3, "one  two\n"))
        self.assertIn("exited with 3", result.stderr)
        self.assertEqual(run("run", "--demo", "--", "no-such-program").returncode, 127)

    def test_top_prints_into_a_pipe(self):
        self.assertRegex(run("top", "--demo").stdout, r"\n1 +4100 +demo +gmx_mpi +job 48213 ")

    def test_an_xcode_export(self):
        (self.folder / "größe").mkdir()
        (self.folder / "größe/核.csv").write_bytes(b"Name,Execution Cost\r\nblur,25%\r\n")
        page = snapshot(f"--xcode.profiles={windows_path(self.folder / 'größe')}")
        self.assertEqual(page.values("gpu_shader_encoder_cost_ratio", "profile"), {"核.csv": 0.25})

    def test_with_no_gpu_it_stays_up(self):
        with Exporter() as exporter:
            exporter.wait_for_log("no GPU found")
            self.assertGreater(exporter.scrape().value("process_resident_memory_bytes"), 0)

    def test_prometheus_stores_the_values(self):
        machine = WindowsMachine(self.folder)
        machine.add(1, 3)
        machine.list_in_adl((3, 0, 1002))
        machine.set({ENGINES: instance(1, 0, 4, 0, busy=0.6), "adl0.PMLog": pm_log({73: 200, 8: 61})})
        with machine.exporter() as exporter, Prometheus(self.folder, {"windows": (exporter.port, "500ms")}) as prometheus:
            prometheus.wait_for("count_over_time(gpu_busy_seconds_total[1m]) > 14")
            self.assertAlmostEqual(prometheus.value("deriv(gpu_busy_seconds_total[6s])"), 0.6, delta=0.06)
            self.assertAlmostEqual(prometheus.value("deriv(gpu_energy_joules_total[6s])"), 200, delta=20)
            self.assertAlmostEqual(prometheus.value('deriv(gpu_process_busy_seconds_total{process="System"}[6s])'), 0.6, delta=0.06)
            self.assertEqual(prometheus.value('gpu_temperature_celsius{gpu="0000:03:00.0"}'), 61)

    def test_nvml_comes_from_system32_then_nvsmi_and_never_from_path(self):
        machine, fake = NvidiaMachine(self.folder), BUILD / "tests/libfake_nvml_all.dll"
        system, older = DRIVE_C / "windows/system32/nvml.dll", DRIVE_C / "Program Files/NVIDIA Corporation/NVSMI/nvml.dll"
        older.parent.mkdir(parents=True, exist_ok=True)
        for file in (system, older):
            self.addCleanup(file.unlink, missing_ok=True)

        def gpu_up():
            environment = machine.environment | {"GPUTALLY_NVML_LIBRARY": "", "WINEPATH": windows_path(self.folder)}
            return snapshot(environment=environment).value("gpu_up")

        shutil.copy(fake, self.folder / "nvml.dll")
        self.assertIsNone(gpu_up())
        shutil.copy(fake, older)
        self.assertEqual(gpu_up(), 1)
        older.write_text("left over")
        shutil.copy(fake, system)
        self.assertEqual(gpu_up(), 1)

    def test_a_stuck_helper_is_replaced_and_ends_with_a_parent_that_is_killed(self):
        def helpers():  # Wine's processes are not each other's children
            found = []
            for process in Path("/proc").glob("[0-9]*"):
                with contextlib.suppress(OSError):
                    if b"--as-helper" in (process / "cmdline").read_bytes() and bytes(self.folder) in (process / "environ").read_bytes():
                        found.append(process)
            return found

        machine = WindowsMachine(self.folder, 2)
        exporter = machine.exporter("--no-collector.adl")
        self.addCleanup(Program.__exit__, exporter)
        exporter.scrape_when(lambda page: len(page.find("gpu_power_watts")) == 2)
        machine.set({"1.*": "stick"})
        exporter.scrape_when(lambda page: page.value("gputally_helper_restarts_total", cause="hang")
                             and [sample.value for sample in page.find("gpu_up")] == [1, 0] and helpers())
        exporter.process.kill()
        eventually(lambda: not helpers(), 10)

    def test_the_service_starts_and_stops(self):
        port = free_port()
        command = f'"{windows_path(BINARY)}" --demo --web.listen-address=127.0.0.1:{port}'
        wine("sc", "delete", "gputally")  # an interrupted run may have left it
        self.assertEqual(wine("sc", "create", "gputally", "binPath=", command).returncode, 0)
        self.addCleanup(wine, "sc", "delete", "gputally")
        self.addCleanup(wine, "net", "stop", "gputally")
        self.assertIn(b"started successfully", wine("net", "start", "gputally").stdout)
        eventually(lambda: is_listening(port) and b"gpu_up" in request(port).body)
        self.assertEqual(wine("net", "stop", "gputally").returncode, 0)
        eventually(lambda: not is_listening(port))

    def test_a_windows_jvm(self):
        if not JAVA.exists():
            self.skipTest(f"{JAVA} is missing")
        machine = WindowsMachine(self.folder)
        machine.add(1, 3)
        with Program(["wine", JAVA, "-Xmx96m", "-XX:+UseSerialGC", "--add-exports=java.base/jdk.internal.perf=ALL-UNNAMED",
                      "-cp", windows_path(classes()), "Sample"]) as jvm:
            jvm.wait_for_log("ready")
            jmx = jmx_report(jvm)
            with machine.exporter("--collector.perfdata", "--workloads.user-label") as exporter:
                page = exporter.scrape_when(lambda p: p.find("perfdata_events_total"))
                self.assertEqual(page.value("perfdata_events_total", name="shop.orders", main="Sample"), 42)
                self.assertEqual([page.value("jvm_memory_max_bytes"), round(page.value("jvm_start_time_seconds") * 1000)],
                                 [jmx["vm", "heap"], jmx["vm", "start"]])
                (pid,) = page.values("jvm_threads_current", "pid")
                stat = dict(zip(*map(str.split, wine(JAVA.with_name("jstat.exe"), "-gc", pid).stdout.decode().splitlines())))
                self.assertAlmostEqual(page.value("jvm_gc_collection_seconds_sum", gc="MarkSweepCompact"), float(stat["FGCT"]), delta=0.001)

                machine.set({PROCESS_VRAM: instance(1, 900, pid)})
                (held,) = exporter.scrape_when(lambda p: p.find("gpu_process_memory_used_bytes")).find("gpu_process_memory_used_bytes")
                self.assertEqual((held.labels["process"], "user" in held.labels), ("java.exe", True))
                jvm.process.stdin.close()
                exporter.scrape_when(lambda p: not p.find("jvm_threads_current"))


if __name__ == "__main__":
    main()
