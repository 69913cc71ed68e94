"""The dashboards against Grafana's schema, and their queries on a real Prometheus."""

import json
import math
import re
import subprocess

import yaml

from support.harness import DEPS, REPOSITORY, Exporter, TestCase, main
from support.prometheus import Prometheus

DASHBOARDS = {file.stem: json.loads(file.read_text()) for file in (REPOSITORY / "grafana/dashboards").glob("*.json")}
PANELS = [(name, panel) for name, board in DASHBOARDS.items() for panel in board["panels"] if panel["type"] != "row"]
MODULES = DEPS / "grafana/node_modules"
# The unit that a query has when it starts with this.
UNITS = {r"rate\(\w+_seconds_(total|sum)\{[^/]*$": "percentunit", r"rate\(\w+_joules_total": "watt", r"rate\(\w+_bytes_total": "Bps",
         r"\w+_bytes\{": "bytes", r"\w+_celsius\{": "celsius", r"\w+_watts\{": "watt", r"\w+_hertz\{": "hertz",
         r"\w+_ratio\{": "percentunit", r"\w+_rpm\{": "rotrpm", r"[^*]*3\.6e6$": "kwatth"}


def filled(query, **variables):
    variables = {"__rate_interval": "5s", "__range": "20s", "instance": ".*", "gpu": ".*", "profile": ".*", "price": "0.25",
                 "hourly": "2", "holder": ".*"} | variables
    return re.sub(r"\$(\w+)", lambda match: variables[match[1]], query)


class Dashboards(TestCase):
    def type_check(self, values):
        source = (REPOSITORY / "tests/grafana/schema.ts").read_text()
        source += "".join(f'const value{n}: Check["{kind}"] = {json.dumps(value)};\n' for n, (kind, value) in enumerate(values))
        (self.folder / "check.ts").write_text(source)
        return subprocess.run([MODULES / ".bin/tsc", "--strict", "--noEmit", "--skipLibCheck", "--module", "node16", "check.ts"],
                              cwd=self.folder, capture_output=True, text=True).stdout

    def test_they_fit_the_schema_and_a_misspelt_one_does_not(self):
        if not MODULES.exists():
            self.skipTest("scripts/test --full installs Grafana's schema")
        (self.folder / "node_modules").symlink_to(MODULES)
        values = [("dashboard", board) for board in DASHBOARDS.values()]
        values += [(panel["type"], panel["options"]) for _, panel in PANELS if "options" in panel]
        values += [("graph", panel["fieldConfig"]["defaults"]["custom"]) for _, panel in PANELS if panel["type"] == "timeseries"]
        errors = self.type_check([*values, ("dashboard", DASHBOARDS["gpu"] | {"titel": ""}), ("stat", {"graphMode": "nine"})])
        self.assertRegex(errors, r"\A[^\n]*titel[^\n]*\n[^\n]*nine[^\n]*\n\Z")

    def test_units_follow_the_queries(self):
        checked = [(panel["title"], unit, panel["fieldConfig"]["defaults"]["unit"]) for _, panel in PANELS if panel["type"] != "table"
                   for target in panel["targets"] for pattern, unit in UNITS.items() if re.match(pattern, target["expr"])]
        self.assertGreater(len(checked), 30)
        self.assertEqual([entry for entry in checked if entry[1] != entry[2]], [])

    def test_every_panel_has_a_description(self):
        self.assertEqual([panel["title"] for _, panel in PANELS if not panel.get("description")], [])

    def test_every_query_returns_data_from_the_demo(self):
        self.assertEqual(set(DASHBOARDS), {"fleet", "gpu", "holders", "workloads", "applications"})
        with Exporter("--demo", "--sample.interval=100ms") as exporter, Prometheus(self.folder, {"gputally": (exporter.port, "500ms")}) as prometheus:
            prometheus.wait_for("count_over_time(gpu_utilization_ratio[1m]) > 8")
            each_gpu = [series["metric"] for series in prometheus.query("gpu_up")]
            for name, panel in PANELS:
                for target in panel["targets"]:
                    with self.subTest(dashboard=name, query=target["expr"]):
                        self.assertEqual(panel["datasource"]["uid"], "${datasource}")
                        results = [series for choice in (each_gpu if name == "gpu" else [{}])
                                   for series in prometheus.query(filled(target["expr"], **choice))]
                        self.assertTrue(results and all(math.isfinite(float(series["value"][1])) for series in results), results)
            held, used, _ = ({series["metric"]["team"]: float(series["value"][1]) for series in prometheus.query(filled(target["expr"]))}
                             for _, panel in PANELS if panel["title"] == "By team" for target in panel["targets"])
            self.assertAlmostEqual(held["research"] / held["chemistry"], 0.5, delta=0.1)  # two slices of a quarter each
            self.assertLess(used["research"], 0.6 * held["research"])  # one of them is idle
            for variable in (v for board in DASHBOARDS.values() for v in board["templating"]["list"] if v["type"] == "query"):
                selector, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
                self.assertIn(label, prometheus.query(filled(selector, instance=each_gpu[0]["instance"]))[0]["metric"])

    def test_the_provisioning_files_parse(self):
        kinds = {key for file in (REPOSITORY / "grafana/provisioning").glob("*/*.yml") for key in yaml.safe_load(file.read_text())}
        self.assertEqual(kinds, {"apiVersion", "providers", "datasources"})


if __name__ == "__main__":
    main()
