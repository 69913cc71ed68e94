"""Both formats pass independent parsers, whatever bytes the labels hold."""

import json
import random
import subprocess

from fakes.sysfs import Card
from support.harness import Exporter, Page, TestCase, main, parse_text

AWKWARD = [b'"', b"\\", b"\n", b"\r", b"\\n", b"\0", b"}", b"{", b"# EOF", b",", b"=", b" ",
           b"\xff", b"\xc0\xaf", b"\xed\xa0\x80", b"\xe2\x80\xa8", "é😀".encode(), b"\x1b[31m"]


def random_bytes(generator):
    pieces = (generator.choice(AWKWARD) if generator.random() < 0.6 else generator.randbytes(2)
              for _ in range(generator.randint(1, 12)))
    return b"".join(pieces)


class Formats(TestCase):
    def assert_promtool_passes(self, text):
        result = subprocess.run(["promtool", "check", "metrics"], input=text, capture_output=True)
        self.assertEqual(result.returncode, 0, result.stderr)

    def test_both_formats_hold_the_same_series(self):
        with Exporter("--demo") as exporter:
            exporter.scrape()
            text = exporter.request().body
            openmetrics = exporter.scrape()
        self.assert_promtool_passes(text)
        self.assertEqual([(s.name, s.labels) for s in Page(parse_text(text.decode())).samples],
                         [(s.name, s.labels) for s in openmetrics.samples])

    def test_any_bytes_in_a_label_leave_the_page_and_the_log_valid(self):
        generator = random.Random(1)
        for number in range(24):
            files = {"product_name": random_bytes(generator)}
            for sensor in range(1, 21):
                files |= {f"HW/temp{sensor}_input": 40000, f"HW/temp{sensor}_label": random_bytes(generator)}
            Card(self.folder, number, files)
        Card(self.folder, 24, {"product_name": 'a "b"\nc\\d'})
        with Exporter(f"--path.sysfs={self.folder}", "--log.format=json") as exporter:
            page = exporter.scrape()
            self.assert_promtool_passes(exporter.request().body)
            messages = [json.loads(line)["msg"] for line in exporter.log().split("\n")[:-1]]
        self.assertEqual(len(page.find("gpu_up")), 25)
        self.assertGreater(len(page.find("gpu_temperature_celsius")), 450)
        self.assertEqual(page.value("gpu_info", model='a "b"\nc\\d'), 1)
        self.assertIn('drm 0000:19:00.0: found a "b"\nc\\d', messages)


if __name__ == "__main__":
    main(needs_program="promtool")
