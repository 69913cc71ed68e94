"""Fed with what nvidia-smi printed on 15 real machines, the exporter gives the same figures."""

import re

from fakes.nvidia_capture import machine_from, reports
from support.harness import DATA, REPOSITORY, TestCase, main


class Captures(TestCase):
    def check_gpu(self, page, gpu):
        self.assertEqual(page.value("gpu_info", gpu=gpu.address, driver_version=gpu.driver, vendor="nvidia",
                                    model=gpu.texts("Product Name", "product_name")[0]), 1)
        present = 0
        for series, labels, expected in gpu.expected():
            value = page.value(series, gpu=gpu.address, **labels)
            if expected is None:
                self.assertIsNone(value, (series, labels))
            else:
                self.assertAlmostEqual(value, expected, msg=(series, labels))
                present += 1
        self.assertGreaterEqual(present, 16)
        self.assertEqual(page.values("gpu_partition_memory_used_bytes", "partition", gpu=gpu.address),
                         {str(instance): used for instance, _, used in gpu.slices()})
        (state,) = gpu.texts("Performance State", "performance_state")
        self.assertTrue(page.find("gpu_performance_residency_seconds_total", gpu=gpu.address, state=state))

    def test_values_match_and_each_na_is_absent(self):
        gpus_seen, slices_seen = [], 0
        for name, gpus in reports():
            with self.subTest(name), machine_from(self.folder / name, gpus).exporter() as exporter:
                page = exporter.scrape_when(lambda p: p.value("gputally_source_reads_total", source="nvml") > 4 * len(gpus))
                for gpu in gpus:
                    self.check_gpu(page, gpu)
                    slices_seen += len(gpu.slices())
                self.assertEqual(page.values("gpu_up", "gpu"), {gpu.address: 1 for gpu in gpus})
                self.assertEqual(page.value("gputally_dropped_values_total", source="nvml"), 0)
                gpus_seen.append(len(gpus))
        self.assertEqual((len(gpus_seen), sum(gpus_seen), slices_seen), (15, 25, 8))

    def test_the_real_driver_exports_every_symbol_we_look_for(self):
        capture = next((DATA / "nvidia").glob("*/*h100-80gb*")).read_text()
        exported = set(re.findall(r"(?m)^nvml\w+$", capture))
        ours = set(re.findall(r'"(nvml\w+)"', (REPOSITORY / "collectors/nvml/api.h").read_text()))
        self.assertEqual(len(exported), 405)
        self.assertGreater(len(ours), 70)
        self.assertEqual(ours - exported, set())


if __name__ == "__main__":
    main(needs_data="nvidia")
