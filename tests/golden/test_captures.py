"""Whole pages of real machines. The collectors' own tests check their figures against other readers."""

import re
import tarfile
from pathlib import Path

from fakes.nvidia_capture import machine_from, reports
from pages import GoldenCase, expected_lines, lines_of
from support.harness import DATA, Exporter, main
from support.prometheus import Prometheus


def sorted_labels(line):
    """Prometheus keeps no order among them."""
    name, labels, value = re.fullmatch(r"(\w+){(.*)} (\S+)", line).groups()
    return name, sorted(re.findall(r'\w+="[^"]*"', labels)), value


class Captures(GoldenCase):
    def exporters(self):
        """By the name of the page."""
        with tarfile.open(DATA / "linux/sysfs.tar.gz") as archive:
            archive.extractall(self.folder)
        trees = sorted(self.folder.glob("*/sys"))
        self.assertEqual(len(trees), 16)
        # One name for every card, so that the page does not depend on this system's databases.
        names = self.folder / "pci.ids"
        devices = "".join(f"\t{device:04x}  GPU\n" for device in range(0x10000))
        names.write_text(f"1002  AMD\n{devices}8086  Intel\n{devices}")
        (self.folder / "proc").mkdir()
        for tree in trees:
            yield tree.parent.name, Exporter(f"--path.sysfs={tree}", f"--path.procfs={self.folder}/proc", f"--path.pci-ids={names}",
                                             "--path.amdgpu-ids=/dev/null", "--no-collector.nvml", "--sample.interval=100ms")
        for name, gpus in reports():
            yield "nvidia-" + Path(name).stem.split("__nvidia-")[-1].replace("__", "-"), machine_from(self.folder / name, gpus).exporter()
        yield "apple-xcode", Exporter(f"--xcode.profiles={DATA}/apple/xcode", "--no-collector.nvml", "--no-collector.drm")

    def test_each_gives_its_page_and_prometheus_stores_it(self):
        exporters = {name: self.enterContext(exporter) for name, exporter in self.exporters()}
        ports = {name: exporter.port for name, exporter in exporters.items()}
        for name, exporter in exporters.items():
            with self.subTest(name):
                self.check(name, exporter)
        prometheus = self.enterContext(Prometheus(self.folder, {name: (port, "3s") for name, port in ports.items()}))
        prometheus.wait_for(f"sum(up) == {len(ports)}")
        for name in ports:
            with self.subTest(name):
                stored = prometheus.query(f'{{job="{name}",__name__!~"up|scrape_.*"}}')
                samples = [(row["metric"].pop("__name__"), {key: text for key, text in row["metric"].items() if key not in ("job", "instance")},
                            float(row["value"][1])) for row in stored]
                self.assertEqual(sorted(map(sorted_labels, lines_of(samples))), sorted(map(sorted_labels, expected_lines(name))))


if __name__ == "__main__":
    main(needs_data="linux/sysfs.tar.gz")
