"""Flags, variables and the configuration file."""

import re

from support.harness import REPOSITORY, Exporter, TestCase, main, run, snapshot


class Options(TestCase):
    def config(self, contents):
        path = self.folder / "gputally.toml"
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return f"--config.file={path}"

    def assert_refused(self, arguments, *words, environment=None):
        result = run("snapshot", *arguments, environment=environment)
        self.assertEqual((result.returncode, result.stdout), (1, ""), arguments)
        for word in words:
            self.assertIn(word, result.stderr)

    def served_path(self, *arguments, environment=None):
        with Exporter("--demo", *arguments, environment=environment) as exporter:
            return re.search(r':\d+(/[^"]*)"', exporter.log())[1]

    def test_flags_beat_variables_which_beat_the_file(self):
        file = self.config('[web]\ntelemetry-path = "/file"')
        variable = {"GPUTALLY_WEB_TELEMETRY_PATH": "/variable"}
        self.assertEqual(self.served_path(file), "/file")
        self.assertEqual(self.served_path(file, environment=variable), "/variable")
        self.assertEqual(self.served_path(file, "--web.telemetry-path=/flag", environment=variable), "/flag")

    def test_a_collector_can_be_switched_in_each_way(self):
        def is_on(*arguments, environment=None):
            page = snapshot(f"--path.sysfs={self.folder}", *arguments, environment=environment)
            return page.value("gputally_source_up", source="drm") is not None

        off = self.config("collector.drm = false")
        self.assertTrue(is_on())
        self.assertFalse(is_on("--no-collector.drm"))
        self.assertFalse(is_on(environment={"GPUTALLY_COLLECTOR_DRM": "false"}))
        self.assertFalse(is_on(environment={"GPUTALLY_CONFIG_FILE": off.split("=")[1]}))
        self.assertTrue(is_on(off, "--collector.drm"))

    def test_the_file_is_read_as_people_save_it(self):
        (self.folder / "a # b").mkdir()
        for contents in (b"\xef\xbb\xbfdemo = true\r\n[log] # comment\r\n\tlevel='WARN'\r\n",
                         f'demo=true\n"path.sysfs" = "{self.folder}/a # b" # comment',
                         'demo = true\nweb = { listen-address = [\n "127.0.0.1:0", # one\n] }'):
            self.assertTrue(snapshot(self.config(contents)).find("gpu_info", driver="demo"), contents)

    def test_the_example_file_works_with_every_setting_uncommented(self):
        example = (REPOSITORY / "config/gputally.toml").read_text()
        example = re.sub(r"/usr/share/\S+\.ids", "/dev/null", example)  # which this system may lack
        for contents in (example, re.sub(r"(?m)^#(?=[a-z-]+ = )", "", example)):
            self.assertEqual(run("metrics", self.config(contents)).stderr, "")

    def test_bad_flags_are_named(self):
        self.assert_refused(["--web.listen-adress=:1"], "--web.listen-adress")
        self.assert_refused(["--no-collector.nope"], "--no-collector.nope")
        self.assert_refused(["--path.sysfs=/no/such"], "--path.sysfs", "/no/such")
        self.assert_refused(["--log.level=loud"], "--log.level", "loud")
        self.assert_refused(["--web.telemetry-path=<b>"], "--web.telemetry-path")
        for duration in ("5", "fast", "-1s", "0s", "1d", "1e3s", "2h", "1,5s"):
            self.assert_refused([f"--sample.interval={duration}"], "--sample.interval", f"'{duration}'")
        for address in ("10478", "127.0.0.1:99999", "127.0.0.1:80s", "::1:80", "[::1]"):
            self.assert_refused([f"--web.listen-address={address}"], "--web.listen-address", address)
        self.assert_refused([], "log.format", "xml", environment={"GPUTALLY_LOG_FORMAT": "xml"})
        self.assert_refused([], "demo", "maybe", environment={"GPUTALLY_DEMO": "maybe"})

    def test_bad_files_are_named(self):
        self.assert_refused([self.config("\n[Web]\nport = 1")], "gputally.toml:3", "Web.port")
        self.assert_refused([self.config("demo = 'maybe'")], "gputally.toml:1", "demo")
        self.assert_refused([self.config("log.level = 3")], "gputally.toml:1", "log.level")
        self.assert_refused([self.config("log.level = ['warn', 'info']")], "gputally.toml:1", "log.level")
        self.assert_refused([self.config("log.level = warn")], "gputally.toml:1")
        self.assert_refused([self.config("demo =\xa0true")], "gputally.toml:1", "no-break space")
        self.assert_refused([self.config("help = true")], "unknown key 'help'")
        self.assert_refused([self.config("demo = true".encode("utf-16-le"))], "UTF-16")
        self.assert_refused([self.config("#" * 2_000_000)], "1 MiB")
        self.assert_refused(["--config.file=/no/such.toml"], "/no/such.toml", "No such file")
        self.assert_refused([f"--config.file={self.folder}"], "directory")

    def test_version_and_help(self):
        self.assertRegex(run("--version").stdout, r"^gputally \d+\.\d+\.\d+\n$")
        short, full = run("--help").stdout, run("--help-all").stdout
        self.assertLessEqual(short.count("\n"), 50)
        self.assertLessEqual(max(map(len, short.splitlines())), 80)
        self.assertLess(short.index("doctor"), short.index("--web.listen-address"))
        self.assertEqual(["--path.sysfs" in text for text in (short, full)], [False, True])
        self.assertNotIn("{false}", full)
        self.assertIn("--json=FILE", run("run", "--help").stdout)


if __name__ == "__main__":
    main()
