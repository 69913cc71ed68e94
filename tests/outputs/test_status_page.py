"""The page at /, in headless Chromium."""

import re
import socket
from pathlib import Path

from fakes.nvidia import HEALTHY_H100, NvidiaMachine
from fakes.procfs import add_process
from fakes.sysfs import Card
from support.browser import Browser
from support.harness import Exporter, TestCase, eventually, main, run

HOSTILE = '<img src=x>"&'


def luminance(colour):
    linear = [((int(part) / 255 + 0.055) / 1.055) ** 2.4 for part in re.findall(r"\d+", colour)[:3]]
    return 0.05 + sum(weight * part for weight, part in zip((0.2126, 0.7152, 0.0722), linear))


class StatusPage(TestCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = cls.enterClassContext(Browser())

    def setUp(self):
        super().setUp()
        self.browser.emulate(760, 600, "light")

    def show(self, exporter):
        self.browser.get(f"http://127.0.0.1:{exporter.port}/")

    def test_it_refreshes_itself_and_says_when_it_cannot(self):
        with Exporter("--demo") as exporter:
            self.show(exporter)
            self.assertEqual(len(self.browser.each("article")), 5)
            eventually(lambda: all(line.count("L") >= 2 for line in self.browser.each("path", "e.getAttribute('d')")))
            self.assertEqual([name.strip() for name in self.browser.each("article:first-child td:first-child")],
                             ["python3 research/train-0", "vllm serving/chat-6d5f8", "python3 research/notebook-0"])
            self.assertEqual(self.browser.each(".overview td:last-child")[1], "job 48213")
            self.assertEqual(self.browser.each(".sources :is(th, .state)"), ["demo", "up"])
            hosts = self.browser.execute_script("return performance.getEntriesByType('resource').map(e => new URL(e.name).host)")
            self.assertEqual(set(hosts), {f"127.0.0.1:{exporter.port}"})
            self.assertEqual(self.browser.each("#stale", "e.hidden"), [True])
            self.browser.execute_script("scrollTo(0, 600)")
        eventually(lambda: self.browser.each("#stale", "e.hidden") == [False])
        self.assertEqual(self.browser.each("#stale", "[scrollY, e.getBoundingClientRect().top]"), [[600, 0]])
        self.assertEqual(self.browser.each("main", "getComputedStyle(e).filter"), ["grayscale(1)"])

    def test_a_gpu_that_dies_goes_on_top_and_the_reader_is_not_disturbed(self):
        machine = NvidiaMachine(self.folder, 8, HEALTHY_H100)
        with machine.exporter() as exporter:
            self.show(exporter)
            eventually(lambda: self.browser.each(".overview .state") == ["ok"] * 8)
            self.assertEqual(self.browser.each("h1"), [socket.gethostname()])
            self.assertEqual(self.browser.each("main > :first-child th a"), list("01234567"))
            self.browser.each("article:nth-child(2) details", "e.open = true")
            self.browser.each(".overview tr:nth-child(6) bdi", "getSelection().setBaseAndExtent(e.firstChild, 7, e.firstChild, 11)")
            (place,) = self.browser.each("article:nth-child(3)", "(e.scrollIntoView(), Math.round(e.getBoundingClientRect().top))")
            machine.set({"5.*": "error 15", "system.Xids.6": 48})
            eventually(lambda: self.browser.each(".overview th a")[:3] == ["5", "6", "0"])
            self.assertEqual(self.browser.each(".overview .state")[:3], ["failed", "failed", "ok"])
            self.assertRegex(self.browser.each(".overview small")[1], r"XID 48\), action reset")
            self.assertRegex(self.browser.each("article:nth-child(7) .problem")[0], r"XID 48.*Action: reset")
            self.assertEqual(self.browser.execute_script("return getSelection().toString()"), "H100")
            self.assertAlmostEqual(self.browser.each("article:nth-child(3)", "e.getBoundingClientRect().top")[0], place, delta=1.5)
            self.assertEqual(self.browser.each("article:nth-child(2) details", "e.open"), [True])

    def test_history_stands_with_a_gap_and_a_spike_can_be_read(self):
        card = Card(self.folder / "sys", 0)
        with Exporter(f"--path.sysfs={self.folder}/sys", "--sample.interval=100ms") as exporter:
            def line():
                return self.browser.each("path", "e.getAttribute('d')")[0]

            self.show(exporter)
            card.set({"gpu_busy_percent": 87})
            eventually(lambda: "peak 87 %" in self.browser.each("figcaption")[0])
            card.set({"gpu_busy_percent": 3})
            eventually(lambda: line().endswith(" 3"))
            scales = self.browser.each("svg", "e.getAttribute('viewBox')")
            card.hang("gpu_busy_percent")
            eventually(lambda: self.browser.each("article .state") == ["failed"])
            self.assertEqual(self.browser.each("svg", "e.getAttribute('viewBox')"), scales)
            self.assertEqual((line().count("M"), self.browser.each(".top")), (1, ["100 %", "289 W", "16.0 GiB"]))
            card.resume("gpu_busy_percent", 3)
            eventually(lambda: line().count("M") == 2)

            def tip_at_spike():
                seconds = float(re.search(r"[ML](\S+) 87", line())[1])
                x, y = self.browser.each("svg", f"(b => [b.right + b.width * {seconds} / 300, b.top + 9])(e.getBoundingClientRect())")[0]
                self.browser.execute_cdp_cmd("Input.dispatchMouseEvent", {"type": "mouseMoved", "x": x, "y": y})
                return self.browser.each("#tip:not([hidden])")

            eventually(lambda: re.match(r"87 % at \d+:\d\d:\d\d", "".join(tip_at_spike())))

    def test_heat_is_judged_and_every_workload_can_be_seen(self):
        card = Card(self.folder / "sys", 0)
        card.set({"HW/temp2_input": 109000})
        for pid in range(101, 113):
            fdinfo = card.fdinfo(pid, memory_vram=f"{pid} MiB")
            add_process(self.folder / "proc", pid, "job", files={3: ("/dev/dri/card0", fdinfo)})
        with Exporter(f"--path.sysfs={self.folder}/sys", f"--path.procfs={self.folder}/proc", "--workloads.pid-label") as exporter:
            self.show(exporter)
            eventually(lambda: self.browser.each(".workloads small") == [f" pid {pid}" for pid in range(112, 100, -1)])
            self.assertNotEqual(self.browser.each(".overview .state"), ["ok"])
            self.assertRegex(self.browser.each("article .problem")[0], r"109 °C.*Action: service")
            self.assertLessEqual({"hotspot 109 °C", "fan 24 %", "fan 900 rpm"}, set(self.browser.each(".sensors li")))

    def test_it_gives_the_causes_and_cures_that_doctor_does(self):
        machine = NvidiaMachine(self.folder, 1, HEALTHY_H100 | {"Temperature.0": "error 4", "Field.82.0": None})
        for answers in ({}, {"system.Init": "error 9"}):
            machine.set(answers)
            doctor = run("doctor", *machine.flags(), environment=machine.environment).stdout
            with machine.exporter() as exporter:
                exporter.scrape_when(lambda page: page.find("gpu_up") or page.value("gputally_source_up", source="nvml") == 0)
                self.show(exporter)
                wanted = {f"{kind.title()}: {text}" for kind, text in re.findall(r"(?m)^ +(cause|cure)  (.*)", doctor)}
                self.assertGreaterEqual(len(wanted), 2)
                eventually(lambda: set(self.browser.each("details dd")) == wanted)
        self.assertIn(self.browser.each(".overview > p")[0], doctor)

    def test_it_fits_a_phone_and_has_contrast_in_light_and_dark(self):
        with Exporter("--demo") as exporter:
            for scheme in ("light", "dark"):
                self.browser.emulate(320, 700, scheme)
                self.show(exporter)
                self.assertEqual(self.browser.each("html", "e.scrollWidth"), [320])
                card = luminance(self.browser.each("article", "getComputedStyle(e).backgroundColor")[0])
                self.assertEqual(card > 0.5, scheme == "light")
                for text in map(luminance, set(self.browser.each("main *", "getComputedStyle(e).color"))):
                    self.assertGreater(max(card, text) / min(card, text), 4.5)

    def test_names_stay_text_and_a_lost_gpu_says_why(self):
        card = Card(self.folder / "sys", 0)
        card.set({"product_name": HOSTILE})
        fdinfo = card.fdinfo(1, memory_vram="2048 KiB")
        add_process(self.folder / "proc", 7, "<img>&amp", files={3: ("/dev/dri/card0", fdinfo)})
        with Exporter(f"--path.sysfs={self.folder}/sys", f"--path.procfs={self.folder}/proc", "--sample.interval=100ms") as exporter:
            self.show(exporter)
            eventually(lambda: self.browser.each("bdi") == [HOSTILE, HOSTILE, "<img>&amp"])
            self.assertEqual(self.browser.each("img"), [])
            self.assertEqual(self.browser.each("figcaption b"), ["3 %", "36 W", "637 MiB"])
            card.hang("gpu_busy_percent")
            eventually(lambda: self.browser.each("article .state") == ["failed"])
            eventually(lambda: "does not answer" in "".join(self.browser.each("article .problem")))
            self.assertEqual(self.browser.each("figcaption b"), ["-"] * 3)


if __name__ == "__main__":
    main(needs_file=Path("/usr/bin/chromedriver"))
