import time

from support.harness import TestCase

SHARED_FOR = 0.25  # seconds in which a scrape may get an earlier one's reading
# How far a total may trail the best of a few scrapes, if it comes from the driver's samples or from the background.
TRAILING = 0.25


def timed_scrape(exporter):
    """A fresh page, between two times on the clock that the fake driver uses too."""
    time.sleep(SHARED_FOR + 0.02)
    return time.monotonic(), exporter.scrape(), time.monotonic()


class NvmlCase(TestCase):
    def watch(self, exporter, seconds=3):
        """Gives a check that a total rose at the fake's true rate, within 1 %. For one GPU."""
        exporter.scrape_when(lambda page: sum(sample.value for sample in page.find("gpu_performance_residency_seconds_total")) > 0.7
                             or (page.value("gpu_busy_seconds_total") or 0) > 0.5)
        early = [timed_scrape(exporter) for _ in range(4)]
        time.sleep(seconds)
        late = [timed_scrape(exporter) for _ in range(4)]

        def assert_rate(truth, name, trails=0, **labels):
            # Ticks fall at random, so each end is taken from the page that trails the truth least.
            def least_behind(scrapes):
                timed = [(asked, page.value(name, **labels), answered) for asked, page, answered in scrapes]
                return max(timed, key=lambda scrape: scrape[1] - truth * scrape[2])

            (first_asked, first, first_answered), (last_asked, last, last_answered) = least_behind(early), least_behind(late)
            least, most = 0.99 * truth * (last_asked - first_answered - trails), 1.01 * truth * (last_answered - first_asked + trails)
            self.assertTrue(least <= last - first <= most, f"{name} {labels} rose by {last - first}, not by {least} to {most}")

        return assert_rate
