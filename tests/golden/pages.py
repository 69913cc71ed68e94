"""Compares a scrape with its file in pages/. UPDATE_GOLDEN=1 writes the files instead."""

import contextlib
import os
import re
import time
from pathlib import Path

from support.harness import TestCase, eventually

PAGES = Path(__file__).parent / "pages"
# The exporter's account of itself, which differs from run to run.
ABOUT_THE_EXPORTER = re.compile(r"process_|gputally_(build_info|http_|helper_|reading_age|source_read(s|_seconds))")
SETTLING_SECONDS = 18  # unattributed totals start late
GROWS_WITH_TIME = re.compile(r"_(seconds|joules|bytes)_total$")


def expected_lines(name):
    return (PAGES / f"{name}.txt").read_text().splitlines()


def lines_of(samples, varies=lambda name: False):
    """Sorted. A total that grows with time is "rising", and any other value that moves is "varies"."""
    lines = []
    for name, labels, value, *_ in samples:
        if ABOUT_THE_EXPORTER.match(name):
            continue
        if varies(name):
            shown = "varies"
        else:
            shown = "rising" if value > 0 and GROWS_WITH_TIME.search(name) else f"{value:.12g}"
        lines.append(name + "{" + ",".join(f'{key}="{text}"' for key, text in labels.items()) + "} " + shown)
    return sorted(lines)


class GoldenCase(TestCase):
    maxDiff = None

    def setUp(self):
        super().setUp()
        self.started = time.monotonic()

    def check(self, name, exporter, varies=lambda name: False):
        """The page must come to match once start-up is over."""
        lines = []

        def scrape():
            lines[:] = lines_of(exporter.scrape().samples, varies)
            return lines

        if os.environ.get("UPDATE_GOLDEN"):
            time.sleep(max(self.started + SETTLING_SECONDS - time.monotonic(), 0))
            (PAGES / f"{name}.txt").write_text("\n".join(scrape()) + "\n")
        expected = expected_lines(name)
        with contextlib.suppress(AssertionError):  # the comparison below shows the difference
            eventually(lambda: scrape() == expected, seconds=2 * SETTLING_SECONDS)
        self.assertEqual(lines, expected, "if the change is meant: UPDATE_GOLDEN=1 scripts/test -R golden")
