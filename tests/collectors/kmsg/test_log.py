"""Faults from a file that stands in for /dev/kmsg, and the verdict that `check` gives."""

import json
import time

from fakes.nvidia import HEALTHY_H100, NvidiaMachine, address
from fakes.sysfs import Card, list_in_drm
from support.harness import DATA, IS_SANITIZED, TestCase, main, run, snapshot

XID = "NVRM: Xid (PCI:0000:a0:00): "
FLOOD_RECORDS = 10_000 if IS_SANITIZED else 100_000  # ThreadSanitizer reads under 10,000 a second


def reasons(page, **labels):
    return set(page.values("gpu_health_problem_info", "reason", **labels))


class Log(TestCase):
    def setUp(self):
        super().setUp()
        self.machine = NvidiaMachine(self.folder, 2, HEALTHY_H100)
        self.kmsg = self.folder / "kmsg"
        self.kmsg.touch()
        self.flags = ["--collector.kmsg", f"--path.devfs={self.folder}"]

    def log(self, *lines, priority=3, seconds_ago=1):
        with self.kmsg.open("a") as file:
            for line in lines:
                file.write(f"{priority},1,{max(round((time.monotonic() - seconds_ago) * 1e6), 0)},-,caller=T1;{line}\n DEVICE=+pci:0000:00:00.0\n")

    def snapshot(self):
        return snapshot(*self.machine.flags(), *self.flags, environment=self.machine.environment)

    def check(self, *flags):
        result = run("check", *self.machine.flags(), *self.flags, *flags, environment=self.machine.environment)
        return result.returncode, result.stdout

    def add_card(self, number, slot, driver):
        device = self.folder / "sys/devices" / slot
        (device / f"drm/card{number}").mkdir(parents=True)
        (device / "uevent").write_text(f"DRIVER={driver}\nPCI_ID={'1002' if driver == 'amdgpu' else '8086'}:1234\nPCI_SLOT_NAME={slot}\n")
        list_in_drm(self.folder / "sys", number, device)

    def test_each_kind_of_xid_has_its_verdict(self):
        self.assertEqual(self.check(), (0, "ok: 2 GPUs\n"))
        for line, status, words in (
                (XID + "13, pid='<unknown>', name=<unknown>, Graphics Exception", 0, "xid_program (XID 13)"),
                (XID + "109, pid=1, name=a, CTX SWITCH TIMEOUT", 1, "xid_suspect"),
                (XID + "119, pid=1, name=a, Timeout", 2, "failed: 0000:a0:00.0 xid_reset, action reset\n"),
                ("NVRM: Xid (0000:A0:00 GPU-I:05 GPU-CI:00): 48, DBE", 2, "XID 48"),
                ("NVRM: GPU 0000:a0:00.0: GPU has fallen off the bus.", 2, "xid_reboot (XID 79)"),
                (XID + "149, NETIR_LINK_EVT Fatal XC0 i0 Link 08", 2, "xid_reset"),
                (XID + "149, name= Fatal , NETIR_LINK_EVT Nonfatal XC0", 0, "xid_notice"),
                (XID + "154, GPU recovery action changed from 0x0 (None) to 0x2 (Node Reboot Required)", 2, "needs_reboot"),
                (XID + "62, pid=1, caused by previous Xid 13", 0, "ok: 2 GPUs\n"),
                ("nvidia-nvswitch0: SXid (PCI:0000:07:00.0): 20034, Fatal, Link 30 LTSSM Fault Up", 1, "SXid 20034"),
                ("nvidia-nvswitch0: SXid (PCI:0000:07:00.0): 23001, Fatal, egress", 2, "switch_failed"),
                ("nvidia-nvswitch0: SXid (PCI:0000:07:00.0): 12028, Non-fatal, egress", 0, "ok")):
            self.kmsg.write_text("")
            self.log(line)
            found, text = self.check()
            self.assertEqual((found, words in text), (status, True), (line, text))

    def test_a_new_driver_or_the_drivers_word_clears_a_fault_and_the_count_stays(self):
        for cure in ("NVRM: loading NVIDIA UNIX x86_64 Kernel Module  590.48.01", XID + "154, GPU recovery action changed from 0x1 (GPU Reset Required) to 0x0 (None)"):
            self.kmsg.write_text("")
            self.log(XID + "119, Timeout", cure)
            page = self.snapshot()
            self.assertEqual((page.value("gpu_health_level", gpu=address(0)), page.value("gpu_xid_errors_total", gpu=address(0), code="119")), (0, 1))

    def test_no_program_can_pose_as_a_fault(self):
        self.add_card(0, "0000:00:02.0", "i915")
        self.log(XID + "79, written by a program", priority=11)
        self.log("NVRM: Xid (PCI:[7]: segfault at 0000:a0:00): 79, ip", "a[7]: " + XID + "79, x", "audit: \\x0a3,1,1,-;" + XID + "79,",
                 "i915 0000:00:02.0: [drm] Resetting chip for [7] context reset due to GPU hang", "x" * 40000 + "3,1,1,-;" + XID + "79,")
        page = self.snapshot()
        self.assertEqual((reasons(page), page.value("gpu_resets_total")), ({"hang"}, 0))

    def test_one_fault_counts_once_through_a_flood(self):
        with self.machine.exporter(*self.flags) as exporter:
            exporter.scrape_when(lambda p: p.find("gputally_kernel_log_overruns_total"))
            self.machine.set({"system.Xids.0": "79 79 79"})
            self.log(XID + "79, GPU has fallen off the bus.", "NVRM: GPU 0000:a0:00.0: GPU has fallen off the bus.")
            exporter.scrape_when(lambda p: p.value("gpu_xid_errors_total", gpu=address(0), code="79"))
            with self.kmsg.open("a") as file:
                file.write(f"3,1,{round(time.monotonic() * 1e6)},-;{XID}13, Graphics Exception\n" * FLOOD_RECORDS)
            self.log(XID + "119, Timeout")
            page = exporter.scrape_when(lambda p: p.value("gpu_xid_errors_total", gpu=address(0), code="119"))
        counts = page.values("gpu_xid_errors_total", "code", gpu=address(0))
        self.assertEqual((counts["79"], counts["13"], page.value("gpu_xid_last_code")), (1, 1, 119))
        self.assertEqual(page.values("gpu_health_level", "gpu"), {address(0): 2, address(1): 0})

    def test_real_reports(self):
        if not (DATA / "health").exists():
            self.skipTest("the captures are missing")
        # The card, its hangs and resets, and its level.
        expected = {"3764": ("amdgpu", "28:00", 1, 1, 1), "2626": ("amdgpu", "08:00", 1, 1, 1), "21724": ("amdgpu", "c2:00", 1, 0, 0),
                    "5999": ("amdgpu", "04:00", 1, 0, 0), "1342": ("i915", "00:02", 1, 1, 2), "539": ("i915", "00:02", 1, 0, 0),
                    "962": ("xe", "09:00", 1, 0, 0), "892": ("xe", "00:02", 0, 1, 2)}
        rows = [line.split("\t") for line in (DATA / "health/kernel-lines.tsv").read_text().splitlines()[1:]]
        for report, (driver, slot, *figures) in expected.items():
            self.setUp()
            gpu = f"0000:{slot}.0"
            self.add_card(0, gpu, driver)
            (self.folder / "sys/bus/pci/drivers" / driver / gpu).mkdir(parents=True)
            self.log(*(line for source, line in rows if source.endswith("/" + report)))
            page = self.snapshot()
            self.assertEqual([page.value(name, gpu=gpu) for name in ("gpu_hangs_total", "gpu_resets_total", "gpu_health_level")], figures, report)
        self.machine.set({"0.Address": "00000000:9B:00.0", "system.Index.0000:9b:00.0": 0})
        lines = [line.partition("] ")[2] for line in (DATA / "health/nvidia-xid-119.log").read_text().splitlines()]
        self.kmsg.write_text("".join(f"3,1,{2_000_000 * n},-;{line}\n" for n, line in enumerate(lines)))
        self.assertEqual(self.snapshot().value("gpu_xid_errors_total", gpu="0000:9b:00.0", code="119"), 5)

    def test_check_says_what_it_cannot_tell(self):
        self.kmsg.unlink()
        status, text = self.check()
        self.assertEqual((status, "note: cannot read the kernel's log" in text), (0, True))
        self.assertEqual(self.check("--health.expected-gpus=2")[0], 0)
        status, text = self.check("--json", "--health.expected-gpus=3")
        self.assertEqual((status, json.loads(text)["problems"]),
                         (2, [{"gpu": None, "level": "failed", "reason": "missing", "action": "service", "detail": "1 too few"}]))
        self.assertEqual(self.check("--health.expected-gpus=many")[0], 3)
        self.machine.plug(0)
        self.machine.set({"system.Init": "hang"})
        self.assertEqual(self.check()[0], 3)
        self.log(XID + "119, Timeout")
        self.assertIn("failed: 0000:a0:00.0 xid_reset", self.check()[1])
        self.assertEqual(run("check", f"--path.sysfs={self.folder}/sys").returncode, 3)  # a card, and no library
        self.assertEqual(run("check", f"--path.sysfs={self.folder}/log").stdout, "unknown: no GPU was found\n")

    def test_check_names_a_gpu_that_hangs(self):
        card = Card(self.folder / "sys", 0)
        card.hang("gpu_busy_percent")
        status, text = self.check()
        self.assertEqual((status, text.splitlines()[0]), (2, f"failed: {card.address} lost, action reboot"))


if __name__ == "__main__":
    main()
