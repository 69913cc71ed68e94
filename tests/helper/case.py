import time

from support.harness import TestCase


def ups(page):
    """One character a card."""
    return "".join(f"{sample.value:.0f}" for sample in page.find("gpu_up"))


def restarts(page, cause):
    return page.value("gputally_helper_restarts_total", source="nvml", cause=cause)


class HelperCase(TestCase):
    def setUp(self):
        super().setUp()
        self.highest = {}

    def wait_for(self, exporter, holds, seconds):
        """`holds` may be the wanted ups. No total may fall on the way."""
        def checked(page):
            for sample in page.samples:
                if sample.name.endswith("_total"):
                    key = sample.name, tuple(sample.labels.items())
                    self.assertGreaterEqual(sample.value, self.highest.get(key, 0), key)
                    self.highest[key] = sample.value
            time.sleep(0.2)
            return ups(page) == holds if isinstance(holds, str) else holds(page)

        return exporter.scrape_when(checked, {"X-Prometheus-Scrape-Timeout-Seconds": "1"}, seconds)
