"""What OpenCost, KEDA, prometheus-adapter, OpenShift and GKE ask of dcgm-exporter, asked of our rules on a real Prometheus."""

from fakes.kubelet import Kubelet, listing, plugin
from fakes.nvidia import H100, NvidiaMachine, mig_slices
from support.harness import REPOSITORY, TestCase, main
from support.prometheus import Prometheus

PODS = {"research/train/trainer": plugin("nvidia.com/gpu", "GPU-0", "GPU-1"), "students/notebook/jupyter": plugin("nvidia.com/gpu", "GPU-2"),
        "students/slice-a/main": plugin("nvidia.com/gpu.shared", "GPU-3::0"), "serving/slice-b/main": plugin("nvidia.com/gpu.shared", "GPU-3::1"),
        "research/mig/main": plugin("nvidia.com/mig-3g.40gb", "MIG-5-1")}
PERCENTS = [90, 70, 0, 40, 0]  # GPU 4 is free, and GPU 5 has a held slice and a free one
WHOLE = {"train": 80, "notebook": 0, "slice-a": 40, "slice-b": 40}
OPERATORS_LABELS = {"namespace": "monitoring", "pod": "gputally-x7k2p", "container": "gputally", "cluster": "one"}
ENGINE, UTIL = "DCGM_FI_PROF_GR_ENGINE_ACTIVE", "DCGM_FI_DEV_GPU_UTIL"


class Consumers(TestCase):
    def check(self, query, labels, expected, slack=0.0):
        found = {"/".join(series["metric"].get(label, "") for label in labels.split()): float(series["value"][1])
                 for series in self.prometheus.query(query)}
        self.assertEqual(set(found), set(expected), query)
        for key, value in expected.items():
            self.assertAlmostEqual(found[key], value, delta=slack, msg=f"{key} in {query}")

    def test_each_query(self):
        machine = NvidiaMachine(self.folder, 6, H100)
        for gpu, percent in enumerate(PERCENTS):
            machine.set({f"{gpu}.UtilizationRates": f"{percent} 10", f"{gpu}.Samples.1": percent})
        machine.set(mig_slices(5, {1: 60, 2: 0}))
        with Kubelet(self.folder, listing(PODS)) as kubelet, machine.exporter(kubelet.flag, "--collector.kubelet") as exporter:
            target = {"static_configs": [{"targets": [f"127.0.0.1:{exporter.port}"], "labels": OPERATORS_LABELS}]}
            with Prometheus(self.folder, {"gputally": (exporter.port, "3s", target)}, rule_files=[f"{REPOSITORY}/config/prometheus/dcgm-names.yml"],
                            **{"global": {"evaluation_interval": "1s"}}) as self.prometheus:
                self.prometheus.wait_for(f'count_over_time({ENGINE}{{pod="mig"}}[1m]) > 14')
                self.ask()

    def ask(self):
        self.check(f'avg(avg_over_time({ENGINE}{{container!=""}}[9s])) by (container, pod, namespace, cluster)', "cluster namespace pod container",
                   {f"one/{name}": (WHOLE | {"mig": 60})[name.split("/")[1]] / 100 for name in PODS}, 0.15)
        self.check(f'avg({UTIL}{{pod=~"train.*"}})', "", {"": 80}, 10)
        pairs = {"train/0": 90, "train/1": 70, "notebook/2": 0, "slice-a/3": 40, "slice-b/3": 40}
        self.check(f'{UTIL}{{namespace!="",pod!=""}}', "pod gpu", pairs, 10)
        self.check(f'{UTIL}{{exported_namespace!="",exported_container!="",exported_pod!=""}}', "exported_pod gpu", pairs, 10)
        self.check(f'count(count by (UUID,GPU_I_ID) ({ENGINE}{{exported_pod=~".+"}})) or vector(0)', "", {"": 5})
        self.check(f"count(count by (UUID,GPU_I_ID) ({ENGINE})) or vector(0)", "", {"": 7})
        self.check(f'sum (avg_over_time({ENGINE}{{exported_pod=~".+"}}[9s])) by (exported_namespace, exported_pod, UUID)', "exported_pod UUID",
                   {key.replace("/", "/GPU-"): percent / 100 for key, percent in (pairs | {"mig/5": 60}).items()}, 0.15)
        self.check("sum(max by (UUID) (DCGM_FI_DEV_POWER_USAGE))", "", {"": 6 * 300.5}, 30)
        self.check(f"avg by (cluster, location, Hostname, namespace, pod) (avg_over_time({UTIL}[9s]))", "Hostname pod",
                   {f"127.0.0.1/{pod}": percent for pod, percent in (WHOLE | {"": 0}).items()}, 10)
        self.check('DCGM_FI_DEV_GPU_TEMP{instance=~"127.*", gpu=~"4|5"}', "gpu GPU_I_ID GPU_I_PROFILE pod",
                   {"4///": 55, "5/1/3g.40gb/mig": 55, "5/2/3g.40gb/": 55})
        self.check('DCGM_FI_DEV_FB_USED{gpu=~"4|5"}', "gpu GPU_I_ID", {"4/": 1000, "5/1": 100, "5/2": 100})
        self.check("max(DCGM_FI_DEV_XID_ERRORS)", "", {"": 0})
        self.check('{__name__=~"DCGM.*", namespace="monitoring"}', "", {})


if __name__ == "__main__":
    main(needs_program="prometheus")
