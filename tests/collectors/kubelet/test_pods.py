"""Pods' holdings, from a mock kubelet and the fake NVIDIA driver."""

from fakes.kubelet import Kubelet, claim, listing, plugin
from fakes.nvidia import H100, NvidiaMachine, address, mig_slices
from fakes.sysfs import list_in_drm, write
from support.harness import DATA, TestCase, eventually, main, run, snapshot

NOTEBOOK = {"students/notebook/jupyter": plugin("nvidia.com/gpu", "GPU-0")}


def holders(page):
    return {(s.labels["workload_pod"], s.labels["gpu"], s.labels.get("partition", "")) for s in page.find("gpu_allocation_info")}


class Pods(TestCase):
    def start(self, pods, count=1):
        self.machine = NvidiaMachine(self.folder, count, H100)
        self.kubelet = Kubelet(self.folder, listing(pods))
        self.flags = [self.kubelet.flag, "--collector.kubelet"]

    def snapshot(self, *flags):
        with self.kubelet:
            return snapshot(*self.machine.flags(), *self.flags, *flags, environment=self.machine.environment)

    def doctor(self, *flags):
        return run("doctor", *flags, *self.machine.flags(), *self.flags, environment=self.machine.environment).stdout

    def test_every_form_of_id(self):
        cases = {
            "whole": (plugin("nvidia.com/gpu", "GPU-0"), 0, ""),
            "shared": (plugin("nvidia.com/gpu.shared", "GPU-0::1", "GPU-0::3"), 0, ""),
            "renamed": (plugin("example.com/fast", "GPU-0"), 0, ""),
            "mig": (plugin("nvidia.com/mig-3g.40gb", "MIG-1-2"), 1, "2"),
            "mig-shared": (plugin("nvidia.com/mig-3g.40gb.shared", "MIG-1-1::0"), 1, "1"),
            "gke": (plugin("nvidia.com/gpu", "nvidia1"), 0, ""),
            "gke-shared": (plugin("nvidia.com/gpu", "nvidia1/vgpu2"), 0, ""),
            "gke-mig": (plugin("nvidia.com/gpu", "nvidia0/gi2/vgpu0"), 1, "2"),
            "dra": (claim("gpu.nvidia.com", "gpu-1"), 0, ""),
            "dra-mig": (claim("gpu.nvidia.com", "gpu-0-mig-9-4-4"), 1, "2"),
            "dra-named-mig": (claim("gpu.nvidia.com", "gpu-0-mig-3g40gb-9-0"), 1, "1"),
        }
        others = {"a/network/c": plugin("nvidia.com/hostdev", "0000:a0:00.0") + plugin("rdma/hca", "0"), "a/plain/c": b"",
                  "a/imex/c": claim("compute-domain.nvidia.com", "channel-0"), "a/monitor/c": plugin("gpu.intel.com/i915_monitoring", "all")}
        drm = {"a/amd/c": plugin("amd.com/gpu", "0000:0C:00.0"), "a/intel/c": plugin("gpu.intel.com/xe", "card1-7")}
        self.start({f"a/{pod}/c": devices for pod, (devices, _, _) in cases.items()} | others | drm, 2)
        self.machine.set({"0.MinorNumber": 1, "1.MinorNumber": 0} | mig_slices(1, {1: 80, 2: 0}))
        for card, slot, ids in ((0, "0000:0c:00.0", "amdgpu 1002:73BF"), (1, "0000:0d:00.0", "xe 8086:E20B")):
            device = self.folder / "sys/devices" / slot
            write(device / "uevent", "DRIVER={}\nPCI_ID={}\n".format(*ids.split()) + f"PCI_SLOT_NAME={slot}")
            write(device / f"drm/card{card}/dev", f"226:{card}")
            list_in_drm(self.folder / "sys", card, device)
        page = self.snapshot()
        self.assertEqual(holders(page), {(pod, address(gpu), part) for pod, (_, gpu, part) in cases.items()}
                         | {("amd", "0000:0c:00.0", ""), ("intel", "0000:0d:00.0", "")})
        self.assertEqual(page.value("gputally_unresolved_allocations", scheduler="kubernetes"), 0)

    def test_an_id_that_names_nothing_is_counted_and_explained(self):
        uuid = "GPU-00000000-1111-2222-3333-444455556666"
        self.start({"a/hami/c": plugin("nvidia.com/gpu", uuid + "-3"), "a/gone/c": plugin("nvidia.com/gpu", "GPU-9"),
                    "a/odd/c": claim("gpu.nvidia.com", "gpu-x") + claim("gpu.example.com", "gpu-0")})
        self.machine.set({"0.UUID": uuid})
        page = self.snapshot()
        self.assertEqual((holders(page), page.value("gputally_unresolved_allocations")), (set(), 4))
        with self.kubelet:
            self.assertRegex(self.doctor(), r"HAMi[^$]*a/hami\s+holds")
            self.assertNotRegex(self.doctor("--json"), "a/hami|GPU-0")

    def test_a_real_kubelets_replies(self):
        if not (DATA / "kubernetes").exists():
            self.skipTest("the captures are missing")
        self.start({}, 8)
        uuid = "{}-{:08d}-1111-2222-3333-444455556666".format
        self.machine.set({f"{gpu}.UUID": uuid("GPU", gpu) for gpu in range(8)} | mig_slices(7, {70: 0, 71: 50})
                         | {f"7/{slot}.UUID": uuid("MIG", 70 + slot) for slot in (0, 1)})
        expected = set()
        for name, _, device in map(str.split, (DATA / "kubernetes/List.txt").read_text().splitlines()):
            number = int(device.split("-")[1])
            expected.add((name.split("/")[1], address(min(number, 7)), str(number) if number > 7 else ""))
        self.kubelet.reply = (DATA / "kubernetes/List.grpc.bin").read_bytes()
        self.assertEqual(holders(self.snapshot()), expected)
        self.kubelet.mood = (DATA / "kubernetes/List.server.h2.bin").read_bytes()
        self.assertEqual(holders(self.snapshot()), expected)

    def test_a_long_reply(self):
        self.start({f"a/{'p' * 200}{n}/c": b"" for n in range(3000)} | NOTEBOOK)
        self.assertEqual(holders(self.snapshot()), {("notebook", address(0), "")})

    def test_no_failure_releases_a_gpu_and_an_answer_does(self):
        self.start(NOTEBOOK)
        good = self.kubelet.reply
        garbled = b"\0\0\0\0\3\x0a\x7f\x01"
        with self.machine.exporter(*self.flags) as exporter:
            self.assertEqual(exporter.scrape().value("gputally_source_up", source="kubelet"), 1)
            with self.kubelet:
                exporter.scrape_when(holders)
                for mood, reply, words in (("limited", good, "rate limit"), ("hung", good, ""), ("cut", good, ""), ("", good[:-3], ""),
                                           ("", garbled, ""), (b"HTTP/1.1 400 Bad Request\r\n\r\n", good, "")):
                    self.kubelet.mood, self.kubelet.reply, calls = mood, reply, self.kubelet.calls
                    eventually(lambda: self.kubelet.calls > calls + (mood != "hung"))
                    page = exporter.scrape_when(lambda p: p.find("gputally_missing_info", what="the kubelet's list of pods"))
                    self.assertEqual((len(holders(page)), page.value("gpu_up")), (1, 1), mood)
                    self.assertIn(words, exporter.log())
                self.kubelet.mood, self.kubelet.reply = "", listing({})
                page = exporter.scrape_when(lambda p: not holders(p))
                self.assertGreater(page.value("gpu_allocated_seconds_total", workload_pod="notebook"), 3)
                self.kubelet.reply = good
                exporter.scrape_when(holders)
            self.kubelet.reply, calls = listing({}), self.kubelet.calls
            with self.kubelet:  # it has started again, and knows no pod yet
                eventually(lambda: self.kubelet.calls > calls + 1)
                self.assertEqual(len(holders(exporter.scrape())), 1)
                self.kubelet.reply = listing({"a/next/c": plugin("nvidia.com/gpu", "GPU-0")})
                page = exporter.scrape_when(lambda p: p.find("gpu_allocation_info", workload_pod="next"))
                self.assertEqual(len(holders(page)), 1)

    def test_without_workloads_nobody_is_named(self):
        self.start(NOTEBOOK)
        self.assertEqual((holders(self.snapshot("--no-workloads.enabled")), self.kubelet.calls), (set(), 0))


if __name__ == "__main__":
    main()
