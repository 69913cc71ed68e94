"""A new user on a bare Debian 12, which is a copy of a debootstrap root with namespaces of its own."""

import re
import shutil

from deploy.captured import VRAM_USED, rx6900xt
from support.example import call, git_url_of_a_copy
from support.harness import BUILD, DEPS, REPOSITORY, Page, TestCase, main, parse_text

ENTER = ('mount --rbind "$0" "$0" && mount -t proc proc "$0/proc" && mount --rbind /dev "$0/dev" && mount --rbind /sys "$0/sys" && '
         'cd "$0" && pivot_root . mnt && umount -l /mnt && exec env -i HOME=/root PATH=/usr/local/bin:/usr/sbin:/usr/bin LANG=C.UTF-8 bash -ec "$1"')


class FreshMachine(TestCase):
    def setUp(self):
        super().setUp()
        self.root = self.folder / "root"
        call("cp", "-a", DEPS / "debian", self.root)
        self.sysfs = "/" + str(rx6900xt(self.root / "srv").relative_to(self.root))

    def inside(self, script):
        return call("unshare", "--mount", "--pid", "--fork", "sh", "-c", ENTER, self.root, script)

    def assert_serves(self, command):
        page = Page(parse_text(self.inside(f"{command} snapshot --path.sysfs={self.sysfs}")))
        self.assertEqual(page.value("gpu_memory_used_bytes", pool="vram"), VRAM_USED)

    def test_the_package_installs_runs_as_its_unit_says_and_purges(self):
        call("cpack", "-G", "DEB", "-B", self.root / "srv", cwd=BUILD)
        self.inside("apt-get update; DEBIAN_FRONTEND=noninteractive apt-get install -y systemd /srv/gputally_*.deb")
        self.assertEqual(self.inside("systemctl is-enabled gputally; systemd-analyze verify --man=no gputally.service 2>&1"), "enabled\n")
        exposure = self.inside("systemd-analyze security --offline=true --threshold=40 gputally.service").splitlines()[-1]
        print(exposure)
        unit = dict(re.findall(r"(?m)^(\w+)=(.*)", (self.root / "usr/lib/systemd/system/gputally.service").read_text()))
        granted = ",".join("+" + name[4:].lower() for name in unit["AmbientCapabilities"].split())
        self.assert_serves(f"setpriv --reuid=61234 --regid=61234 --groups={unit['SupplementaryGroups'].replace(' ', ',')} --no-new-privs "
                           f"--inh-caps={granted} --ambient-caps={granted} {unit['ExecStart']}")
        self.inside("apt-get purge -y gputally")
        self.assertEqual(list(self.root.glob("etc/**/gputally*")), [])

    def test_the_readme_and_a_plain_cmake_install_from_a_clone(self):
        git_url_of_a_copy(self.root / "srv")
        self.inside("apt-get update; apt-get install -y --no-install-recommends git; git clone file:///srv/gputally.git /root/gputally")
        run, test = re.findall(r"(?m)^(scripts/\w+) +#", (REPOSITORY / "README.md").read_text())
        self.assert_serves(f"cd /root/gputally; {run}")
        print(self.inside(f"cd /root/gputally; {test}").split("Label Time")[0].splitlines()[-2])
        self.inside("cd /root/gputally; apt-get install -y --no-install-recommends libcivetweb-dev make; "
                    "cmake -B plain; cmake --build plain -j $(nproc); cmake --install plain")
        shutil.rmtree(self.root / "root/gputally")
        self.assert_serves("gputally")
        self.assertIn("built without TLS", self.inside("gputally --web.config.file=/etc/hosts 2>&1 || true"))


if __name__ == "__main__":
    main()
