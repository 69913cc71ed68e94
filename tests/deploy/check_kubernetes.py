"""The chart, the sidecar and the Compose files, against a real kube-apiserver and docker-compose."""

import json
import subprocess

import yaml

from fakes.certificates import issue
from support.harness import REPOSITORY, Program, TestCase, call, eventually, main
from support.prometheus import free_port

EXTRAS = "podMonitor.enabled=true,prometheusRule.enabled=true,dashboards.enabled=true"

CUSTOM = {"port": 9400, "kubeletRoot": "/var/lib/k0s/kubelet", "mountPodLogs": False, "serviceAccountName": "watcher", "podLabels": {"team": "ml"},
          "priorityClassName": "high", "capabilities": ["SYS_ADMIN"], "securityContext": {"privileged": True, "readOnlyRootFilesystem": False},
          "env": {"NVIDIA_MIG_MONITOR_DEVICES": "all", "N": 1, "NODE": {"valueFrom": {"fieldRef": {"fieldPath": "spec.nodeName"}}}},
          "volumes": [{"name": "nvidia", "hostPath": {"path": "/home/kubernetes/bin/nvidia"}}],
          "volumeMounts": [{"name": "nvidia", "mountPath": "/usr/local/nvidia"}],
          "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {
              "nodeSelectorTerms": [{"matchExpressions": [{"key": "gpu", "operator": "Exists"}]}]}}},
          "podMonitor": {"enabled": True, "endpoint": {"relabelings": [{"targetLabel": "cluster", "replacement": "one"}]}},
          "prometheusRule": {"enabled": True, "dcgmNames": True}}


def render(*options):
    return call("helm", "template", "fleet", REPOSITORY / "config/helm", *options)


def stand_in_definition(kind):
    """The Prometheus Operator's kind, without its schema of `spec`."""
    schema = {"type": "object", "properties": {"spec": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}}
    return json.dumps({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": f"{kind.lower()}s.monitoring.coreos.com"},
        "spec": {"group": "monitoring.coreos.com", "scope": "Namespaced", "names": {"kind": kind, "plural": f"{kind.lower()}s"},
                 "versions": [{"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}]}})


class Kubernetes(TestCase):
    def start_cluster(self):
        store, peer, self.port = f"http://127.0.0.1:{free_port()}", f"http://127.0.0.1:{free_port()}", free_port()
        issue(self.folder, "ca")
        (self.folder / "tokens").write_text("test,admin,1,system:masters\n")
        self.enterContext(Program(["etcd", f"--data-dir={self.folder}/etcd", f"--listen-client-urls={store}",
                                   f"--advertise-client-urls={store}", f"--listen-peer-urls={peer}"]))
        self.enterContext(Program([
            "kube-apiserver", f"--etcd-servers={store}", "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", f"--secure-port={self.port}",
            "--endpoint-reconciler-type=none", f"--cert-dir={self.folder}", f"--token-auth-file={self.folder}/tokens", "--service-account-issuer=test",
            f"--service-account-key-file={self.folder}/ca.crt", f"--service-account-signing-key-file={self.folder}/ca.key",
            "--disable-admission-plugins=ServiceAccount", "--allow-privileged=true"]))
        eventually(lambda: self.kubectl("get", "namespace", "default").returncode == 0, seconds=120)

    def kubectl(self, *arguments, text=""):
        return subprocess.run(["kubectl", "--kubeconfig=/dev/null", f"--server=https://127.0.0.1:{self.port}", "--token=test", f"--cache-dir={self.folder}",
                               "--insecure-skip-tls-verify", *arguments], input=text, capture_output=True, text=True)

    def dry_run(self, text):
        """What the server objects to."""
        return self.kubectl("apply", "--dry-run=server", "--validate=strict", "-f", "-", text=text).stderr

    def test_the_server_accepts_the_chart_and_the_sidecar(self):
        self.start_cluster()
        for kind in ("PodMonitor", "PrometheusRule"):
            self.assertEqual(self.kubectl("apply", "-f", "-", text=stand_in_definition(kind)).stderr, "")
        self.assertEqual(self.kubectl("wait", "--for=condition=Established", "crd", "--all").returncode, 0)
        for values in ("runtimeClassName=nvidia", "kernelLog=true", EXTRAS, "webConfigSecret=web,extraArgs={--log.level=warn},image.tag=7"):
            self.assertEqual(self.dry_run(render("--set", values)), "", values)
        self.assertEqual(self.dry_run(render("--set-json", "capabilities=[]")), "")
        self.assertEqual(self.dry_run(render("--set-json", json.dumps(CUSTOM))), "")
        self.assertEqual(self.dry_run(render("--set", "capabilities={SYS_ADMIN},kubeletRoot=")), "")
        self.assertRegex(self.dry_run(render().replace("hostPID", "hostPid")), "unknown field")

        self.kubectl("label", "namespace", "default", "pod-security.kubernetes.io/enforce=restricted")
        sidecar = (REPOSITORY / "config/sidecar.yaml").read_text()
        eventually(lambda: "restricted" in self.dry_run(sidecar.replace("runAsNonRoot: true", "runAsNonRoot: false")))
        self.assertEqual(self.dry_run(sidecar), "")

    def test_the_chart_holds_the_rules_and_dashboards_and_no_rbac(self):
        call("helm", "lint", "--strict", REPOSITORY / "config/helm")
        objects = [entry for entry in yaml.safe_load_all(render("--set", EXTRAS)) if entry]
        self.assertEqual({entry["kind"] for entry in objects}, {"DaemonSet", "PodMonitor", "PrometheusRule", "ConfigMap"})
        self.assertEqual({name: text for entry in objects for name, text in entry.get("data", {}).items()},
                         {f"gputally-{file.name}": file.read_text() for file in (REPOSITORY / "grafana/dashboards").iterdir()})
        (self.folder / "rules.json").write_text(json.dumps(next(entry["spec"] for entry in objects if entry["kind"] == "PrometheusRule")))
        self.assertIn("35 rules found", call("promtool", "check", "rules", self.folder / "rules.json"))
        self.assertIn("apparmor.security.beta", render("--kube-version", "1.29.0"))

    def test_a_users_values_add_to_the_charts(self):
        specs = {entry["kind"]: entry["spec"] for entry in yaml.safe_load_all(render("--set-json", json.dumps(CUSTOM))) if entry}
        pod = specs["DaemonSet"]["template"]
        (container,) = pod["spec"]["containers"]
        self.assertEqual([volume["hostPath"]["path"] for volume in pod["spec"]["volumes"]],
                         ["/sys", "/var/lib/k0s/kubelet/pod-resources", "/home/kubernetes/bin/nvidia"])
        self.assertEqual({entry["name"] for entry in container["env"]}, {"NVIDIA_VISIBLE_DEVICES", *CUSTOM["env"]})
        self.assertLessEqual((CUSTOM["securityContext"] | {"runAsUser": 0}).items(), container["securityContext"].items())
        self.assertEqual((container["args"][1], len(pod["metadata"]["labels"])), ("--web.listen-address=:9400", 3))
        self.assertEqual([step.get("targetLabel") or step["regex"] for step in specs["PodMonitor"]["podMetricsEndpoints"][0]["relabelings"]],
                         ["instance", "cluster", "namespace|pod|container"])
        self.assertEqual(specs["PrometheusRule"]["groups"][-1]["name"], "gputally-dcgm-names")

    def test_compose(self):
        for variant in ([], ["-f", "compose.nvidia.yml"], ["-f", "compose.demo.yml"]):
            services = json.loads(call("docker-compose", "-f", "compose.yml", *variant, "config", "--format=json", cwd=REPOSITORY / "docker"))["services"]
            self.assertEqual({port["host_ip"] for service in services.values() for port in service["ports"]}, {"127.0.0.1"})
            mounts = {volume["target"]: REPOSITORY / volume["source"] for service in services.values()
                      for volume in service.get("volumes", []) if volume["type"] == "bind"}
            self.assertTrue(all(source.exists() for target, source in mounts.items() if target != "/var/lib/docker/containers"))
        self.assertEqual({"pid", "user", "cap_add", "volumes", "devices"} & set(services["gputally"]), set())
        self.assertIn(yaml.safe_load((REPOSITORY / "grafana/provisioning/dashboards/gputally.yml").read_text())["providers"][0]["options"]["path"], mounts)
        for name in ("prometheus.yml", "alerts.yml"):
            (self.folder / name).write_text(mounts[f"/etc/prometheus/{name}"].read_text())
        self.assertIn("28 rules found", call("promtool", "check", "config", self.folder / "prometheus.yml"))


if __name__ == "__main__":
    main()
