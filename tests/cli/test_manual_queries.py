"""Every query in the manual gives an answer on a real Prometheus that scrapes the demo."""

import re

from support.harness import REPOSITORY, Exporter, TestCase, main
from support.prometheus import Prometheus

PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]
# The demo has no such fault, idle holder or NPU, and throttles only later. These must still parse, and their series must exist.
MAY_BE_EMPTY = ("rate(gpu_throttled_seconds_total[5m]) > 0", "gpu_health_level == 2", "rate(gpu_allocation_busy_seconds_total[1h]) < 0.01", 'kind="npu"', "gpu_xid_last_timestamp_seconds")


def queries_in(text):
    """Each with the output that the manual shows after it, if any."""
    for block, output in re.findall(r"(?s)```promql\n(.*?)```(?:\n\n```\n(.*?)```)?", text):
        yield from ((query, output) for query in re.split(r"\n(?=\S)", block.strip()))
    for table in re.findall(r"(?m)^\|.*\| PromQL \|\n(?:\|.*\n)+", text):
        yield from ((query, "") for query in re.findall(r"(?m)\| `(.*)` \|$", table))


class Manual(TestCase):
    def test_its_queries(self):
        exporter = self.enterContext(Exporter("--demo", "--sample.interval=100ms"))
        prometheus = self.enterContext(Prometheus(self.folder, {"gputally": (exporter.port, "500ms")}))
        prometheus.wait_for("min(count_over_time(gpu_up[1m])) > 8")
        queries = [(page.name, *found) for page in PAGES for found in queries_in(page.read_text())]
        self.assertGreater(len(queries), 18)
        for page, query, output in queries:
            with self.subTest(page=page, query=query):
                result = prometheus.query(query)
                if any(part in query for part in MAY_BE_EMPTY):
                    result = all(map(prometheus.query, re.findall(r"\bgpu_\w+", query)))
                self.assertTrue(result)
                if output:
                    self.assertEqual({(*one["metric"].values(), one["value"][1]) for one in result}, set(re.findall(r'="(.*)"} +(\S+)', output)))


if __name__ == "__main__":
    main()
