from support.harness import TestCase


def observed_seconds(page):
    return sum(sample.value for sample in page.find("gpu_performance_residency_seconds_total"))


class NvmlCase(TestCase):
    def rates(self, exporter, seconds=2):
        """A function that gives a counter's rate, timed by the exporter's own clock. For one GPU."""
        first = exporter.scrape_when(lambda page: observed_seconds(page) > 0.5)
        last = exporter.scrape_when(lambda page: observed_seconds(page) > observed_seconds(first) + seconds)
        span = observed_seconds(last) - observed_seconds(first)
        return lambda name, **labels: (last.value(name, **labels) - first.value(name, **labels)) / span

    def assert_near(self, value, expected):
        self.assertAlmostEqual(value, expected, delta=0.2 * expected)
