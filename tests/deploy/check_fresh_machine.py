"""A new user on a bare Debian 12, which is a copy of a debootstrap root with namespaces of its own."""

import re
import shutil

from deploy.captured import VRAM_USED, rx6900xt
from deploy.check_container import LIMITS, PODMAN
from support.example import call, git_url_of_a_copy
from support.harness import BUILD, DEPS, REPOSITORY, Page, TestCase, main, parse_text

ENTER = ('mount --rbind "$0" "$0" && mount -t proc proc "$0/proc" && mount --rbind /dev "$0/dev" && mount --rbind /sys "$0/sys" && '
         'cd "$0" && pivot_root . mnt && umount -l /mnt && exec env -i HOME=/root PATH=/usr/local/bin:/usr/sbin:/usr/bin LANG=C.UTF-8 bash -ec "$1"')


class FreshMachine(TestCase):
    def setUp(self):
        super().setUp()
        self.root = self.folder / "root"
        call("cp", "-a", DEPS / "debian", self.root)
        (self.root / "etc/hosts").write_text("127.0.0.1 localhost\n")  # an installer's job
        # It trusts what this machine trusts, such as a company's proxy.
        shutil.copy("/etc/ssl/certs/ca-certificates.crt", self.root / "root")
        (self.root / "root/.npmrc").write_text("cafile=/root/ca-certificates.crt\n")
        self.sysfs = "/" + str(rx6900xt(self.root / "srv").relative_to(self.root))

    def inside(self, script):
        return call("unshare", "--mount", "--pid", "--fork", "sh", "-c", ENTER, self.root, script)

    def assert_serves(self, command):
        page = Page(parse_text(self.inside(f"{command} snapshot --path.sysfs={self.sysfs}")))
        self.assertEqual(page.value("gpu_memory_used_bytes", pool="vram"), VRAM_USED)

    def test_the_package_runs_under_systemd_and_purges(self):
        call("cpack", "-G", "DEB", "-B", self.root / "srv", cwd=BUILD)
        self.inside("apt-get update; DEBIAN_FRONTEND=noninteractive apt-get install -y systemd curl /srv/gputally_*.deb; "
                    f"echo \"path.sysfs = '{self.sysfs}'\" >/etc/gputally/gputally.toml")
        print(self.inside("systemd-analyze security --offline=true --threshold=40 gputally.service").splitlines()[-1])
        name = call(*PODMAN, "run", "--detach", "--systemd=always", "--network=none", *LIMITS, "--security-opt=seccomp=unconfined",
                    "--cap-add=SYS_ADMIN,SYS_PTRACE,DAC_READ_SEARCH,PERFMON", "--rootfs", self.root, "/lib/systemd/systemd").strip()
        self.addCleanup(call, *PODMAN, "rm", "--force", name)

        def booted(script):
            return call(*PODMAN, "exec", name, "sh", "-c", script)

        page = Page(parse_text(booted("curl -s --retry 30 --retry-delay 1 --retry-connrefused 127.0.0.1:10478/metrics || ! journalctl -n 40")))
        self.assertEqual(page.value("gpu_memory_used_bytes", pool="vram"), VRAM_USED)
        status = booted("cat /proc/$(systemctl show --value -p MainPID gputally)/status")
        self.assertRegex(status, r"(?s)Uid:\t6\d{4}.*CapEff:\t0*4000080004\n.*NoNewPrivs:\t1\nSeccomp:\t2")
        booted("apt-get purge -y gputally && ! curl -s 127.0.0.1:10478")
        self.assertEqual(list(self.root.glob("etc/**/gputally*")), [])

    def test_the_readme_and_a_plain_cmake_install_from_a_clone(self):
        git_url_of_a_copy(self.root / "srv")
        self.inside("apt-get update; apt-get install -y --no-install-recommends git; git clone file:///srv/gputally.git /root/gputally")
        run, test = re.findall(r"(?m)^(scripts/\w+) +#", (REPOSITORY / "README.md").read_text())
        self.assert_serves(f"cd /root/gputally; {run}")
        self.assertIn("100% tests passed", self.inside(f"cd /root/gputally; {test}"))
        self.inside("cd /root/gputally; apt-get install -y --no-install-recommends libcivetweb-dev make; "
                    "cmake -B plain; cmake --build plain -j $(nproc); cmake --install plain")
        shutil.rmtree(self.root / "root/gputally")
        self.assert_serves("gputally")
        self.assertIn("built without TLS", self.inside("gputally --web.config.file=/etc/hosts 2>&1 || true"))


if __name__ == "__main__":
    main()
