"""The page at /, in headless Chromium."""

import re
from pathlib import Path

from fakes.procfs import add_process
from fakes.sysfs import Card
from support.browser import Browser
from support.harness import Exporter, TestCase, eventually, main

HOSTILE = '<img src=x>"&'


def luminance(colour):
    linear = [((int(part) / 255 + 0.055) / 1.055) ** 2.4 for part in re.findall(r"\d+", colour)[:3]]
    return 0.05 + sum(weight * part for weight, part in zip((0.2126, 0.7152, 0.0722), linear))


class StatusPage(TestCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = cls.enterClassContext(Browser())

    def show(self, exporter):
        self.browser.get(f"http://127.0.0.1:{exporter.port}/")

    def test_it_refreshes_itself_and_says_when_it_cannot(self):
        with Exporter("--demo") as exporter:
            self.show(exporter)
            self.assertEqual(len(self.browser.each("article")), 5)
            eventually(lambda: all(line.count("L") >= 2 for line in self.browser.each("path", "e.getAttribute('d')")))
            for left, right in self.browser.each("path", "[e.getBBox().x, e.getBBox().x + e.getBBox().width]"):
                self.assertTrue(200 < left < right <= 300, (left, right))
            self.assertEqual([name.strip() for name in self.browser.each("article:first-child td:first-child")],
                             ["python3 research/train-0", "vllm serving/chat-6d5f8", "python3 research/notebook-0"])
            self.assertEqual(self.browser.each(".sources :is(th, .state)"), ["demo", "up"])
            hosts = self.browser.execute_script("return performance.getEntriesByType('resource').map(e => new URL(e.name).host)")
            self.assertEqual(set(hosts), {f"127.0.0.1:{exporter.port}"})
            self.assertEqual(self.browser.each("#stale", "e.hidden"), [True])
        eventually(lambda: self.browser.each("#stale", "e.hidden") == [False])

    def test_it_fits_a_phone_and_has_contrast_in_light_and_dark(self):
        with Exporter("--demo") as exporter:
            for scheme in ("light", "dark"):
                self.browser.emulate(340, 700, scheme)
                self.show(exporter)
                self.assertEqual(self.browser.each("html", "e.scrollWidth"), [340])
                card = luminance(self.browser.each("article", "getComputedStyle(e).backgroundColor")[0])
                self.assertEqual(card > 0.5, scheme == "light")
                for text in map(luminance, set(self.browser.each("article *", "getComputedStyle(e).color"))):
                    self.assertGreater(max(card, text) / min(card, text), 4.5)

    def test_names_stay_text_and_a_lost_gpu_says_why(self):
        card = Card(self.folder / "sys", 0)
        card.set({"product_name": HOSTILE})
        fdinfo = f"drm-driver:\tamdgpu\ndrm-pdev:\t{card.address}\ndrm-client-id:\t1\ndrm-memory-vram:\t2048 KiB"
        add_process(self.folder / "proc", 7, "<img>&amp", files={3: ("/dev/dri/card0", fdinfo)})
        with Exporter(f"--path.sysfs={self.folder}/sys", f"--path.procfs={self.folder}/proc", "--sample.interval=100ms") as exporter:
            self.show(exporter)
            eventually(lambda: self.browser.each("bdi") == [HOSTILE, "<img>&amp"])
            self.assertEqual(self.browser.each("img"), [])
            self.assertEqual(self.browser.each("figcaption b"), ["3\xa0%", "36\xa0W", "637\xa0MiB of 16.0\xa0GiB"])
            card.hang("gpu_busy_percent")
            eventually(lambda: self.browser.each("article .state") == ["down"])
            eventually(lambda: "does not answer" in "".join(self.browser.each("article .problem")))
            self.assertEqual(self.browser.each("figcaption b"), ["–"] * 3)


if __name__ == "__main__":
    main(needs_file=Path("/usr/bin/chromedriver"))
