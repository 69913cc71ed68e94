"""The installed service on a real kernel, with the real radeon driver."""

import tempfile
import unittest
from pathlib import Path

from deploy.guest import Guest, make_root
from fakes.sysfs import write
from support.harness import REPOSITORY, Page, call, eventually, main, parse_text

RADEON = "0000:00:02.0"
NO_MAIN_THREAD = """
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>
void* work(void* unused) { sleep(600); return unused; }
int main() { pthread_t thread; open("/dev/accel/accel0", O_RDONLY); pthread_create(&thread, 0, work, 0); pthread_exit(0); }
"""
# Only the guest's kernel can write a record that counts as the kernel's.
SAY = """
#include <linux/module.h>
int init_module(void) { pr_err("i915 0000:03:00.0: [drm] Resetting chip for a test\\n"); return 0; }
MODULE_LICENSE("GPL");
"""


def add_fake_devices(sysfs):
    """An Intel GPU whose engine is the kernel's own cpu-clock event, and an NPU."""
    for address, driver, entry in (("0000:03:00.0", "i915", "drm/card0"), ("0000:00:0b.0", "intel_vpu", "accel/accel0")):
        device = sysfs / "devices" / address
        write(device / "uevent", f"DRIVER={driver}\nPCI_ID=8086:56A0\nPCI_SLOT_NAME={address}")
        write(device / "npu_busy_time_us", 0)
        (device / entry).mkdir(parents=True)
        (device / entry / "device").symlink_to("../..")
        (sysfs / "class" / entry).parent.mkdir(parents=True)
        (sysfs / "class" / entry).symlink_to(f"../../devices/{address}/{entry}")
    write(sysfs / "bus/event_source/devices/i915_0000_03_00.0/type", 1)
    write(sysfs / "bus/event_source/devices/i915_0000_03_00.0/events/rcs0-busy", "config=0x0")


class Kernel(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        root = make_root(folder, max((REPOSITORY / "build/dist").glob("*amd64.deb"), key=lambda path: path.stat().st_mtime))
        add_fake_devices(root.path / "opt/sys")
        write(folder / "holder.c", NO_MAIN_THREAD)
        call("cc", "-static", "-pthread", folder / "holder.c", "-o", root.path / "opt/holder")
        write(root.path / "opt/say.c", SAY)
        write(root.path / "opt/Kbuild", "obj-m := say.o")
        root.install("linux-headers-amd64 make")
        root.run("make -C /usr/src/linux-headers-*-amd64 M=/opt modules")
        cls.guest = Guest(root)
        cls.addClassCleanup(cls.guest.close)

    def start(self, sysfs="/sys"):
        self.guest.run(f"systemctl set-environment GPUTALLY_PATH_SYSFS={sysfs} && systemctl reset-failed && systemctl restart gputally")

    def page_when(self, holds):
        def attempt():
            page = Page(parse_text(self.guest.run("curl -s http://127.0.0.1:10478/metrics || true")))
            return page if page.samples and holds(page) else None

        return eventually(attempt, 90)

    def wait_for_up(self, value):
        return self.page_when(lambda page: page.values("gpu_up", "gpu") == {RADEON: value})

    def test_a_card_is_found_and_followed_through_removal_and_unbinding(self):
        self.start()
        page = self.wait_for_up(1)
        self.assertEqual(page.value("gpu_info", vendor="amd", driver="radeon", kind="gpu", driver_version=self.guest.run("uname -r").strip()), 1)
        for away, back in ((f"echo 1 >/sys/bus/pci/devices/{RADEON}/remove", "echo 1 >/sys/bus/pci/rescan"),
                           (f"echo {RADEON} >/sys/bus/pci/drivers/radeon/unbind", f"echo {RADEON} >/sys/bus/pci/drivers/radeon/bind")):
            self.guest.run(away)
            self.wait_for_up(0)
            self.guest.run(back)
            self.wait_for_up(1)
        self.assertEqual(self.guest.run("systemctl show -P NRestarts gputally").strip(), "0")

    def test_the_unit_has_four_capabilities_and_sees_a_process_without_its_main_thread(self):
        self.guest.run("mkdir -p /dev/accel && touch /dev/accel/accel0 && systemd-run --uid=nobody /opt/holder")
        self.start("/opt/sys")
        page = self.page_when(lambda page: page.find("gpu_process_busy_seconds_total", process="holder"))
        self.assertEqual(page.value("gputally_unreadable_processes"), 0)
        self.assertIn("zombie", self.guest.run("cat /proc/$(pgrep -x holder)/status"))
        status = self.guest.run("cat /proc/$(systemctl show -P MainPID gputally)/status")
        dac_read_search, sys_ptrace, syslog, perfmon = 2, 19, 34, 38
        self.assertIn(f"CapEff:\t{1 << dac_read_search | 1 << sys_ptrace | 1 << syslog | 1 << perfmon:016x}", status)
        self.assertNotIn("Uid:\t0", status)

    def test_the_real_log_is_read_and_only_the_kernel_is_believed(self):
        line = "i915 0000:03:00.0: [drm] Resetting chip for a test"
        self.guest.run(f"echo '<3>{line}' >/dev/kmsg")
        self.start("/opt/sys")
        page = self.page_when(lambda page: page.find("gpu_resets_total"))
        self.assertEqual((page.value("gpu_resets_total"), page.value("gputally_kernel_log_overruns_total")), (0, 0))
        self.guest.run("insmod /opt/say.ko")
        page = self.page_when(lambda page: page.value("gpu_resets_total") == 1)
        self.assertEqual(page.value("gpu_health_level", gpu="0000:03:00.0"), 1)
        self.assertRegex(self.guest.run("gputally check --path.sysfs=/opt/sys; echo $?"), r"^degraded: 0000:03:00.0 was_reset.*\n.*\n1\n$")
        self.assertIn("kernel's log (denied)", self.guest.run("setpriv --reuid=65534 gputally check"))
        self.guest.run("pid=$(systemctl show -P MainPID gputally); kill -STOP $pid; for i in $(seq 2000); do printf '<7>%0500d\\n' $i >/dev/kmsg; done; kill -CONT $pid")
        page = self.page_when(lambda page: page.value("gputally_kernel_log_overruns_total"))
        self.assertEqual(page.value("gpu_resets_total"), 1)

    def test_debians_perf_policy_is_named_and_its_cure_works(self):
        self.start("/opt/sys")
        self.page_when(lambda page: page.find("gputally_missing_info", what="engine busy time", cause="denied"))
        eventually(lambda: "perf_event_paranoid is 3" in self.guest.run("journalctl -u gputally | cat"))
        self.guest.run("sysctl kernel.perf_event_paranoid=2")
        self.addCleanup(self.guest.run, "sysctl kernel.perf_event_paranoid=3")
        self.page_when(lambda page: page.value("gpu_engine_busy_seconds_total", engine="render"))


if __name__ == "__main__":
    main()
