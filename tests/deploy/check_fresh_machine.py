"""A new user on a bare Debian 12, with root and without."""

import re
import shlex
import shutil

from deploy.bare_root import BareDebian
from deploy.captured import VRAM_USED, rx6900xt
from deploy.check_container import LIMITS, PODMAN
from support.example import git_url_of_a_copy
from support.harness import REPOSITORY, Page, TestCase, call, main, parse_text

RUN, TEST = re.findall(r"(?m)^(scripts/\w+) +#", (REPOSITORY / "README.md").read_text())


class FreshMachine(TestCase):
    def setUp(self):
        super().setUp()
        self.debian = BareDebian("bookworm", self.folder)
        self.root = self.debian.path
        self.sysfs = self.debian.inside(rx6900xt(self.root / "srv"))

    def assert_serves(self, run, command):
        page = Page(parse_text(run(f"{command} snapshot --path.sysfs={self.sysfs}")))
        self.assertEqual(page.value("gpu_memory_used_bytes", pool="vram"), VRAM_USED)

    def test_the_package_runs_under_systemd_and_purges(self):
        shutil.copytree(REPOSITORY / "build/dist", self.root / "srv/dist")
        self.debian.install("systemd curl /srv/dist/gputally_*_$(dpkg --print-architecture).deb")
        (self.root / "etc/gputally/gputally.toml").write_text(f"path.sysfs = '{self.sysfs}'\n")
        print(self.debian.run("systemd-analyze security --offline=true --threshold=40 gputally.service").splitlines()[-1])
        name = call(*PODMAN, "run", "--detach", "--systemd=always", "--network=none", *LIMITS, "--security-opt=seccomp=unconfined",
                    "--cap-add=SYS_ADMIN,SYS_PTRACE,DAC_READ_SEARCH,PERFMON,SYSLOG", "--rootfs", self.root, "/lib/systemd/systemd").strip()
        self.addCleanup(call, *PODMAN, "rm", "--force", name)

        def booted(script):
            return call(*PODMAN, "exec", name, "sh", "-c", script)

        page = Page(parse_text(booted("curl -s --retry 30 --retry-delay 1 --retry-connrefused 127.0.0.1:10478/metrics || ! journalctl -n 40")))
        self.assertEqual(page.value("gpu_memory_used_bytes", pool="vram"), VRAM_USED)
        status = booted("cat /proc/$(systemctl show --value -p MainPID gputally)/status")
        self.assertRegex(status, r"(?s)Uid:\t6\d{4}.*CapEff:\t0*4400080004\n.*NoNewPrivs:\t1\nSeccomp:\t2")
        booted("apt-get purge -y gputally && ! curl -s 127.0.0.1:10478")
        self.assertEqual(list(self.root.glob("etc/**/gputally*")), [])

    def test_the_readme_and_a_plain_cmake_install_from_a_clone(self):
        git_url_of_a_copy(self.root / "srv")
        self.debian.install("git")
        self.debian.run("git clone file:///srv/gputally.git /root/gputally")
        self.assert_serves(self.debian.run, f"cd /root/gputally; {RUN}")
        self.assertIn("100% tests passed", self.debian.run(f"cd /root/gputally; {TEST}"))
        self.debian.install("make")
        self.debian.run("cd /root/gputally; cmake -B plain; cmake --build plain -j $(nproc); cmake --install plain")
        shutil.rmtree(self.root / "root/gputally")
        self.assert_serves(self.debian.run, "gputally")

    def test_the_readme_from_a_clone_with_no_root(self):
        def as_user(script):
            trust = "export CONDA_SSL_VERIFY=$0 MAMBA_SSL_VERIFY=$0 CURL_CA_BUNDLE=$0; "
            return self.debian.run(f"su --login researcher -- -ec {shlex.quote(trust + script)} /etc/ssl/certs/ca-certificates.crt")

        git_url_of_a_copy(self.root / "srv")
        self.debian.install("git ca-certificates")
        self.debian.run("useradd --create-home --shell /bin/bash researcher; chown -R researcher /srv")
        as_user("git clone file:///srv/gputally.git gputally")
        self.assertRegex(as_user(f"cd gputally; ! {RUN} 2>&1"), r"(?s)Install micromamba or conda.*apt-get install .*cmake")
        shutil.copy(shutil.which("micromamba"), self.root / "usr/local/bin")
        self.assert_serves(as_user, f"cd gputally; {RUN}")
        self.assertIn("100% tests passed", as_user(f"cd gputally; {TEST}"))


if __name__ == "__main__":
    main()
