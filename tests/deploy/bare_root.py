"""A copy of a bare system's root, entered with namespaces of its own."""

import shutil

from support.harness import DEPS, call

ENTER = ('mount --rbind "$0" "$0" && mount -t proc proc "$0/proc" && mount --rbind /dev "$0/dev" && mount --rbind /sys "$0/sys" && '
         'cd "$0" && pivot_root . mnt && umount -l /mnt && exec env -i HOME=/root PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin '
         'LANG=C.UTF-8 DEBIAN_FRONTEND=noninteractive bash -ec "$1"')


class BareDebian:
    def __init__(self, suite, folder):
        self.path = folder / suite
        call("cp", "-a", DEPS / suite, self.path)
        (self.path / "etc/hosts").write_text("127.0.0.1 localhost\n")  # an installer's job
        # It trusts what this machine trusts, such as a company's proxy.
        shutil.copytree("/usr/local/share/ca-certificates", self.path / "usr/local/share/ca-certificates", dirs_exist_ok=True)

    def run(self, script):
        return call("unshare", "--mount", "--pid", "--fork", "sh", "-c", ENTER, self.path, script)

    def install(self, packages):
        self.run(f"apt-get update; apt-get install -y --no-install-recommends {packages}")

    def inside(self, path):
        return "/" + str(path.relative_to(self.path))
