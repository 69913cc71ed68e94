"""Debian on its own kernel under QEMU, with a Radeon and no network, driven through a root shell."""

import shutil
import subprocess
import threading

from deploy.bare_root import BareDebian
from support.harness import call

SHELL_UNIT = """[Service]
ExecStart=/bin/sh -c 'stty -F /dev/ttyS1 raw -echo; exec </dev/ttyS1 >/dev/ttyS1 2>&1; echo "@@ 0"; cat | bash'
[Install]
WantedBy=multi-user.target
"""
LONGEST_LIFE = 900  # seconds


def make_root(folder, package):
    """Returns the root, which has the package installed and may be added to before it boots."""
    root = BareDebian("bookworm", folder)
    shutil.copy(package, root.path / "root/gputally.deb")
    (root.path / "etc/systemd/system").mkdir(parents=True, exist_ok=True)
    (root.path / "etc/systemd/system/test-shell.service").write_text(SHELL_UNIT)
    root.install("systemd-sysv udev kmod curl procps linux-image-amd64 /root/gputally.deb")
    # On this emulated card, the console's frame buffer divides by zero.
    root.run("systemctl enable test-shell; echo 'options drm_kms_helper fbdev_emulation=0' >/etc/modprobe.d/guest.conf")
    return root


class Guest:
    def __init__(self, root):
        disk = root.path.with_name("disk")
        call("mke2fs", "-q", "-t", "ext4", "-d", root.path, disk, "2G")
        self.process = subprocess.Popen(
            ["qemu-system-x86_64", "-M", "q35", "-cpu", "max", "-m", "1024", "-nodefaults", "-nic", "none", "-display", "none",
             "-no-reboot", "-device", "ati-vga,model=rv100,addr=2,romfile=", "-drive", f"file={disk},format=raw,if=virtio",
             "-serial", f"file:{root.path.with_name('console')}", "-serial", "stdio",
             "-kernel", next(root.path.glob("boot/vmlinuz-*")), "-initrd", next(root.path.glob("boot/initrd.img-*")),
             "-append", "root=/dev/vda rw console=ttyS0 panic=-1"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self._watchdog = threading.Timer(LONGEST_LIFE, self.process.kill)
        self._watchdog.start()
        self._answer()

    def _answer(self):
        lines = []
        while not (line := self.process.stdout.readline()).startswith("@@ "):
            assert line, "the guest has stopped:\n" + "".join(lines)
            lines.append(line)
        return int(line[3:]), "".join(lines).removesuffix("\n")

    def run(self, command):
        self.process.stdin.write(f"{{ {command}\n}} </dev/null; printf '\\n@@ %s\\n' $?\n")
        self.process.stdin.flush()
        status, output = self._answer()
        assert status == 0, f"{command}: exit status {status}\n{output}"
        return output

    def close(self):
        self._watchdog.cancel()
        self.process.kill()
        self.process.communicate()
