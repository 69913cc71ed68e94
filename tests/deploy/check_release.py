"""The files in build/dist, on old and new systems and on both architectures."""

import os
import re
import shlex
import shutil
import sys

from deploy.bare_root import BareDebian
from deploy.captured import VRAM_USED, rx6900xt
from support.example import code_blocks
from support.harness import DATA, DEPS, REPOSITORY, Page, TestCase, call, main, parse_text

DIST = REPOSITORY / "build/dist"
ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}  # and Debian's names
GLIBC = re.compile(r"lib(c|m|dl|rt|pthread)\.so\.\d|ld-linux.*")
SETTINGS = "/etc/gputally/gputally.toml"
# The library has a C++ runtime of its own, whose exceptions the program's must take.
CATCHES = """#include <gputally/session.h>
#include <cstdio>
int main() {
  const gputally::Monitor monitor({.demo = true});
  auto session = monitor.open(monitor.gpus()[0].id);
  session.close();
  try { session.power_watts(); } catch (const gputally::SessionClosed&) { std::puts("closed"); }
  try { monitor.open("none"); } catch (const std::out_of_range&) { std::puts("no such GPU"); }
}"""


def only(pattern, folder=DIST):
    (path,) = folder.glob(pattern)
    return path


def sysroot(arch):
    return DEPS / arch / f"{arch}-conda-linux-gnu/sysroot"


class ReleaseCase(TestCase):
    def unpack(self, arch, prefix=None):
        prefix = prefix or self.folder / arch
        prefix.mkdir(exist_ok=True)
        call("tar", "-xf", only(f"gputally-*-linux-{arch}.tar.gz"), "-C", prefix, "--strip-components=1")
        return prefix


class Files(ReleaseCase):
    def test_each_has_its_checksum(self):
        self.assertEqual(call("sha256sum", "--check", "SHA256SUMS", cwd=DIST).count(": OK"), 3 * len(ARCHITECTURES))

    def test_they_need_only_glibc_2_17_and_name_no_folder_of_the_builders(self):
        for arch in ARCHITECTURES:
            prefix = self.unpack(arch)
            for name in ("bin/gputally", "bin/libgputally-gl.so", "lib/libgputally.so"):
                with self.subTest(arch=arch, name=name):
                    headers = call("readelf", "--dynamic", "--version-info", "--wide", prefix / name)
                    others = [library for library in re.findall(r"NEEDED.*\[(.*)]", headers) if not GLIBC.fullmatch(library)]
                    self.assertEqual(others, ["libgcc_s.so.1"] if name == "lib/libgputally.so" else [])
                    self.assertLessEqual(max(map(int, re.findall(r"GLIBC_2\.(\d+)", headers))), 17)
                    self.assertNotRegex(headers, "RPATH|RUNPATH")

    def test_each_library_that_is_linked_in_has_its_licence(self):
        folders = [path.parent.name for path in self.unpack("x86_64").glob("share/doc/gputally/licenses/*/*")]
        for source in (DEPS / "sources").iterdir():
            if source.name != "catch2":
                self.assertTrue([name for name in folders if name.startswith(source.name)], source.name)


class Running(ReleaseCase):
    """The tests that the ordinary build passes, with the released file in its place."""

    TESTS = ("golden/test_captures.py", "cli/test_options.py", "security/test_modes.py", "security/test_restrictions.py", "http/test_gzip.py")

    def assert_passes(self, arch, runner):
        build = self.folder / "build"
        build.mkdir()
        (build / "tests").symlink_to(REPOSITORY / "build" / arch / "tests")
        program = shutil.copy(self.unpack(arch) / "bin/gputally", self.folder / "alone")
        (build / "gputally").write_text(f'#!/bin/sh\nexec {shlex.join(map(str, [*runner, program]))} "$@"\n')
        (build / "gputally").chmod(0o755)
        for test in self.TESTS:
            with self.subTest(test):
                call(sys.executable, "-B", REPOSITORY / "tests" / test, env=os.environ | {"TEST_BUILD_DIR": str(build)})

    def assert_passes_in(self, root):
        shared = ["/proc", "/dev", "/tmp", REPOSITORY / "build/x86_64/tests", DATA.resolve(), DATA]
        mounts = "".join(f'mkdir -p "$0"{path} && mount --bind {path} "$0"{path} && ' for path in map(shlex.quote, map(str, shared)))
        self.assert_passes("x86_64", ["unshare", "--mount", "sh", "-c", mounts + 'exec chroot "$0" "$@"', root])

    def test_on_glibc_2_17_and_nothing_else(self):
        shutil.copytree(sysroot("x86_64") / "lib64", self.folder / "root/lib64", symlinks=True,
                        ignore=lambda _, names: [name for name in names if not (GLIBC.fullmatch(name) or name.endswith("-2.17.so"))])
        for empty in ("sys", "var/log"):  # the example settings name them
            (self.folder / "root" / empty).mkdir(parents=True)
        self.assertIn("version 2.17", call("chroot", self.folder / "root", "/lib64/libc.so.6"))
        self.assert_passes_in(self.folder / "root")

    def test_on_debian_11(self):
        self.assert_passes_in(BareDebian("bullseye", self.folder).path)

    def test_on_debian_13(self):
        self.assert_passes_in(BareDebian("trixie", self.folder).path)

    def test_on_aarch64_with_glibc_2_17(self):
        # So that helpers start too. From Linux 6.7 a user namespace has a table of interpreters of its own.
        rule = rf":aarch64:M:18:\xb7\x00::{DEPS}/qemu/bin/qemu-execve-aarch64:"
        emulate = 'mount -t binfmt_misc none /mnt && printf %s "$0" >/mnt/register && exec "$@"'
        self.assert_passes("aarch64", ["env", f"QEMU_LD_PREFIX={sysroot('aarch64')}", "unshare", "--map-root-user", "--mount", "sh", "-c", emulate, rule])

    def test_the_cores_own_tests_on_aarch64(self):
        output = call("ctest", "--test-dir", REPOSITORY / "build/aarch64", "-j", "2", "--output-on-failure", "-E", "^security/|^wddm/|^http/gzip")
        print(re.search(r"100% tests passed.*", output)[0])

    def test_the_libraries_with_debian_11s_compiler(self):
        debian = BareDebian("bullseye", self.folder)
        debian.install("g++")
        self.unpack("x86_64", debian.path / "usr/local")
        (debian.path / "srv/session.cpp").write_text(code_blocks("library.md", "cpp")[0])
        (debian.path / "srv/writer.cpp").write_text(code_blocks("perfdata.md", "cpp")[0])
        (debian.path / "srv/catches.cpp").write_text(CATCHES)
        output = debian.run("cd /srv; ldconfig; for name in session catches; do g++ -std=c++20 $name.cpp -lgputally -pthread -o $name; done; "
                            "g++ -std=c++20 writer.cpp /usr/local/share/gputally/perfdata/*.cpp -o writer; "
                            "./writer </dev/null; ./catches; ./session --demo")
        self.assertRegex(output, "^closed\nno such GPU\nNVIDIA H100 80GB HBM3: ")
        self.assertEqual(debian.run("LD_PRELOAD=/usr/local/bin/libgputally-gl.so /bin/echo loaded 2>&1"), "loaded\n")


class Packages(ReleaseCase):
    def debian(self, suite):
        debian = BareDebian(suite, self.folder)
        shutil.copytree(DIST, debian.path / "srv", dirs_exist_ok=True)
        self.settings = debian.path / SETTINGS[1:]
        self.sysfs = debian.inside(rx6900xt(debian.path / "opt"))
        return debian

    def edit_settings(self):
        self.settings.write_text(f"path.sysfs = '{self.sysfs}'\n")

    def assert_serves(self, debian):
        page = Page(parse_text(debian.run(f"gputally snapshot --config.file={SETTINGS}")))
        self.assertEqual(page.value("gpu_memory_used_bytes", pool="vram"), VRAM_USED)

    def assert_is_for(self, arch, debian):
        self.assertIn(arch.replace("_", "-"), call("file", debian.path / "usr/bin/gputally"))

    def assert_is_gone(self, debian):
        self.assertEqual(debian.run("find /etc /usr -name '*gputally*'"), "")

    def test_each_deb_installs_and_purges(self):
        for suite in ("bullseye", "trixie"):
            debian = self.debian(suite)
            for arch, debian_arch in ARCHITECTURES.items():
                with self.subTest(suite=suite, arch=arch):
                    foreign = "" if arch == "x86_64" else "--force-architecture --force-depends"
                    debian.run(f"dpkg --install {foreign} /srv/*_{debian_arch}.deb")
                    self.assert_is_for(arch, debian)
                    self.edit_settings()
                    if not foreign:
                        self.assert_serves(debian)
                    debian.run(f"dpkg --purge gputally:{debian_arch}")
                    self.assert_is_gone(debian)

    def test_each_rpm_installs_keeps_the_settings_and_is_removed(self):
        debian = self.debian("bullseye")
        debian.install("rpm")
        for arch in ARCHITECTURES:
            with self.subTest(arch):
                install = f"rpm --upgrade --force-debian --nodeps --ignorearch /srv/*.{arch}.rpm"  # this rpm knows no package of Debian's
                debian.run(install)
                self.assert_is_for(arch, debian)
                self.assertEqual(debian.run("rpm --query --queryformat '%{ARCH}' gputally"), arch)
                self.edit_settings()
                debian.run(f"{install} --replacepkgs; getent group render")
                if arch == "x86_64":
                    self.assert_serves(debian)
                debian.run(f"rpm --erase --force-debian gputally; grep path.sysfs {SETTINGS}.rpmsave; rm -r /etc/gputally")
                self.assert_is_gone(debian)

    def test_an_upgrade_from_0_1_0_keeps_the_settings(self):
        debian = self.debian("bookworm")
        shutil.copy(only("*.deb", DEPS / "0.1.0"), debian.path / "opt/old.deb")
        debian.install("/opt/old.deb")
        self.assertIn("0.1.0", debian.run("gputally --version"))
        self.edit_settings()
        debian.run("apt-get install -y /srv/*_amd64.deb </dev/null")
        self.assertNotIn("0.1.0", debian.run("gputally --version"))
        self.assert_serves(debian)


if __name__ == "__main__":
    main(needs_data="linux/sysfs.tar.gz")
