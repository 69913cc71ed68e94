"""What cpack makes, unpacked outside the checkout."""

import re

from deploy.captured import VRAM_USED, rx6900xt
from support.harness import BUILD, Page, TestCase, call, main, parse_text


class Packages(TestCase):
    def pack(self, generator, pattern):
        call("cpack", "-G", generator, "-B", self.folder, cwd=BUILD)
        (package,) = self.folder.glob(pattern)
        return package

    def assert_serves(self, prefix, *flags):
        page = Page(parse_text(call(prefix / "bin/gputally", "snapshot", f"--path.sysfs={rx6900xt(self.folder)}",
                                    "--no-collector.nvml", *flags, cwd="/")))
        self.assertEqual(page.value("gpu_memory_used_bytes", pool="vram"), VRAM_USED)

    def test_the_deb(self):
        package, root = self.pack("DEB", "gputally_*.deb"), self.folder / "root"
        call("dpkg-deb", "--raw-extract", package, root)
        unit = (root / "usr/lib/systemd/system/gputally.service").read_text()
        settings = re.search(r"ExecStart=gputally --config.file=(.*)", unit)[1]
        self.assertEqual((root / "DEBIAN/conffiles").read_text().split(), [settings])
        self.assert_serves(root / "usr", f"--config.file={root}{settings}")
        self.assertRegex(call("dpkg-deb", "--field", package, "Depends"), "libssl")
        manual = call("groff", "-man", "-Tascii", "-P-cbou", next(root.glob("usr/share/man/man1/gputally.1")))
        commands = re.findall(r"(?m)^  ([a-z-]+)  ", call(root / "usr/bin/gputally", "--help").lower().split("commands:")[1].split("\n\n")[0])
        self.assertIn("doctor", commands)
        self.assertEqual([command for command in commands if command not in manual], [])

    def test_the_tarball(self):
        (self.folder / "prefix").mkdir()
        call("tar", "-xf", self.pack("TGZ", "*.tar.gz"), "-C", self.folder / "prefix", "--strip-components=1")
        self.assert_serves(self.folder / "prefix")


if __name__ == "__main__":
    main()
