import time

from support.harness import TestCase

SHARED_FOR = 0.25  # seconds in which a scrape may get an earlier one's reading
# How far a total may trail its scrape, if it comes from the driver's samples or from the background.
TRAILING = 0.25


def timed_scrape(exporter):
    """A fresh page, between two times on the clock that the fake driver uses too."""
    time.sleep(SHARED_FOR + 0.02)
    return time.monotonic(), exporter.scrape(), time.monotonic()


class NvmlCase(TestCase):
    def watch(self, exporter, seconds=4):
        """Gives a check that a total rose at the fake's true rate, within 1 %. For one GPU."""
        exporter.scrape_when(lambda page: sum(sample.value for sample in page.find("gpu_performance_residency_seconds_total")) > 0.7
                             or (page.value("gpu_busy_seconds_total") or 0) > 0.5)
        first_asked, first, first_answered = timed_scrape(exporter)
        time.sleep(seconds)
        last_asked, last, last_answered = timed_scrape(exporter)

        def assert_rate(truth, name, trails=0, **labels):
            rise = last.value(name, **labels) - first.value(name, **labels)
            least, most = 0.99 * truth * (last_asked - first_answered - trails), 1.01 * truth * (last_answered - first_asked + trails)
            self.assertTrue(least <= rise <= most, f"{name} {labels} rose by {rise}, not by {least} to {most}")

        return assert_rate
