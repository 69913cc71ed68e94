"""Reads `nvidia-smi -q`, as text or XML, and says which series each figure must equal."""

import re
import xml.etree.ElementTree as ElementTree
from collections import namedtuple

MIB = 1 << 20
# Where nvidia-smi has it in each format, the fake driver's key and scale, and our series and scale.
Figure = namedtuple("Figure", "text xml key key_scale series labels scale")
POWER = "(?:GPU )?Power Readings/"
LINK = "PCI/GPU Link Info/"
FIGURES = [
    Figure("Utilization/G(?:PU|pu)", "utilization/gpu_util", None, 1, "gpu_utilization_ratio", {}, 0.01),
    Figure("FB Memory Usage/Total", "fb_memory_usage/total", None, 1, "gpu_memory_size_bytes", {}, MIB),
    Figure("FB Memory Usage/Used", "fb_memory_usage/used", None, 1, "gpu_memory_used_bytes", {}, MIB),
    Figure("FB Memory Usage/Reserved", "fb_memory_usage/reserved", None, 1, "gpu_memory_reserved_bytes", {}, MIB),
    Figure("Fan Speed", "fan_speed", "FanSpeed_v2.0", 1, "gpu_fan_speed_ratio", {"fan": "1"}, 0.01),
    Figure(POWER + "(?:Average |Instantaneous )?Power Draw", "(?:gpu_)?power_readings/(?:average_|instant_)?power_draw",
           "PowerUsage", 1000, "gpu_power_watts", {}, 1),
    Figure(POWER + "Current Power Limit", "(?:gpu_)?power_readings/(?:current|enforced)_power_limit",
           "EnforcedPowerLimit", 1000, "gpu_power_limit_watts", {}, 1),
    Figure(POWER + "Default Power Limit", "(?:gpu_)?power_readings/default_power_limit",
           "Field.189.0", 1000, "gpu_power_default_limit_watts", {}, 1),
    Figure("GPU Memory Power Readings/(?:Average )?Power Draw", "gpu_memory_power_readings/(?:average_)?power_draw",
           "Field.185.2", 1000, "gpu_rail_power_watts", {"rail": "memory"}, 1),
    Figure("Module Power Readings/(?:Average )?Power Draw", "module_power_readings/(?:average_)?power_draw",
           "Field.185.1", 1000, "gpu_rail_power_watts", {"rail": "module"}, 1),
    Figure("Module Power Readings/Current Power Limit", "module_power_readings/current_power_limit",
           "Field.190.1", 1000, "gpu_rail_power_limit_watts", {"rail": "module"}, 1),
    Figure("ECC Mode/Current", "ecc_mode/current_ecc", "Field.1.0", 1, "gpu_memory_ecc_enabled", {"when": "now"}, 1),
    Figure("ECC Mode/Pending", "ecc_mode/pending_ecc", "Field.2.0", 1, "gpu_memory_ecc_enabled", {"when": "after_reboot"}, 1),
    Figure("ECC Errors/Unrepairable Memory", "ecc_errors/unrepairable_memory", "UnrepairableMemoryFlag_v1", 1,
           "gpu_memory_unrepairable", {}, 1),
    Figure("PCI/Replay Number Rollovers", "pci/replay_rollover_counter", "Field.95.0", 1, "gpu_pcie_replay_rollovers_total", {}, 1),
    Figure("Temperature/GPU T.Limit Temp", "temperature/gpu_temp_tlimit", "MarginTemperature", 1,
           "gpu_temperature_margin_celsius", {}, 1),
    *(Figure("Temperature/" + text, "temperature/" + xml, key, 1, f"gpu_temperature_{kind}celsius", {"sensor": sensor}, 1)
      for text, xml, key, kind, sensor in (
          ("GPU Current Temp", "gpu_temp", "Temperature.0", "", "core"),
          ("Memory Current Temp", "memory_temp", "Field.82.0", "", "memory"),
          ("GPU Shutdown Temp", "gpu_temp_max_threshold", "TemperatureThreshold.0", "shutdown_", "core"),
          ("GPU Slowdown Temp", "gpu_temp_slow_threshold", "TemperatureThreshold.1", "limit_", "core"),
          ("Memory Max Operating Temp", "gpu_temp_max_mem_threshold", "TemperatureThreshold.2", "limit_", "memory"))),
    *(Figure(f"{top}Clocks/{text}", f"{prefix}clocks/{xml}_clock", f"{top.strip()}ClockInfo.{number}", 1,
             f"gpu_clock_{prefix}hertz", {"domain": domain}, 1e6)
      for top, prefix in (("", ""), ("Max ", "max_"))
      for text, xml, number, domain in (("Graphics", "graphics", 0, "core"), ("Memory", "mem", 2, "memory"),
                                        ("Video", "video", 3, "video"))),
    *(Figure(LINK + text, ".*/" + xml, key, 1, "gpu_pcie_link_" + series, {}, 1) for text, xml, key, series in (
        ("PCIe Generation/Current", "current_link_gen", "CurrPcieLinkGeneration", "generation"),
        ("PCIe Generation/Max", "max_link_gen", "MaxPcieLinkGeneration", "max_generation"),
        ("Link Width/Current", "current_link_width", "CurrPcieLinkWidth", "width"),
        ("Link Width/Max", "max_link_width", "MaxPcieLinkWidth", "max_width"))),
    Figure("PCI/Replays Since Reset", "pci/replay_counter", "PcieReplayCounter", 1, "gpu_pcie_replays_total", {}, 1),
    *(Figure(f"ECC Errors/{span}/(?:SRAM|DRAM) {kind.title()}.*", f"ecc_errors/{span.lower()}/[sd]ram_{kind}.*",
             f"TotalEccErrors.{number}.{span_number}", 1, series, {"severity": kind}, 1)
      for span_number, (span, series) in enumerate((("Volatile", "gpu_memory_errors_total"),
                                                    ("Aggregate", "gpu_memory_lifetime_errors_total")))
      for number, kind in enumerate(("correctable", "uncorrectable"))),
    *(Figure("Remapped Rows/" + text, "remapped_rows/remapped_row_" + xml, None, 1, "gpu_memory_" + series, labels, 1)
      for text, xml, series, labels in (
          ("Correctable Error", "corr", "remapped_rows_total", {"severity": "correctable"}),
          ("Uncorrectable Error", "unc", "remapped_rows_total", {"severity": "uncorrectable"}),
          ("Pending", "pending", "row_remap_pending", {}),
          ("Remapping Failure Occurred", "failure", "row_remap_failed", {}))),
    *(Figure("Retired Pages/" + text, f"retired_pages/{xml}_bit_retirement/retired_count", f"RetiredPages.{number}", 1,
             "gpu_memory_retired_pages_total", {"severity": kind}, 1)
      for number, (text, xml, kind) in enumerate((("Single Bit ECC", "multiple_single", "correctable"),
                                                  ("Double Bit ECC", "double", "uncorrectable")))),
    Figure("Retired Pages/Pending Page Blacklist", "retired_pages/pending_retirement", "RetiredPagesPendingStatus", 1,
           "gpu_memory_page_retirement_pending", {}, 1),
]


def to_number(text):
    if text in ("Yes", "No", "Enabled", "Disabled"):
        return int(text in ("Yes", "Enabled"))
    match = re.match(r"P?(-?\d+(?:\.\d+)?)", text)
    return float(match[1]) if match else None


class Gpu:
    """One GPU's report: a list of (path, text)."""

    def __init__(self, bus_id, driver, entries, is_xml):
        self.bus_id, self.driver, self.entries, self.is_xml = bus_id, driver, entries, is_xml
        self.address = bus_id[4:].lower()

    def texts(self, text_path, xml_path):
        return [text for path, text in self.entries if re.fullmatch(xml_path if self.is_xml else text_path, path)]

    def numbers(self, text_path, xml_path):
        return [n for n in map(to_number, self.texts(text_path, xml_path)) if n is not None]

    def number(self, text_path, xml_path):
        """None for N/A. ECC counts are added up; of two kinds of power, the first is taken."""
        found = self.numbers(text_path, xml_path)
        return (sum(found) if text_path.startswith("ECC") else found[0]) if found else None

    def expected(self):
        """Each series' name and labels, and its value or None."""
        for figure in FIGURES:
            value = self.number(figure.text, figure.xml)
            yield figure.series, figure.labels, None if value is None else value * figure.scale

    def slices(self):
        """(GPU instance id, bytes in all, bytes used) for each MIG device."""
        ids = self.numbers("MIG Device/GPU Instance ID", "mig_devices/mig_device/gpu_instance_id")
        sizes, used = (self.numbers(f"MIG Device/(?:Shared )?FB Memory Usage/{part}",
                                    f"mig_devices/mig_device/fb_memory_usage/{part.lower()}") for part in ("Total", "Used"))
        return [(int(i), int(size) * MIB, int(use) * MIB) for i, size, use in zip(ids, sizes, used)]


def parse_xml(report):
    def walk(element, prefix):
        for child in element:
            yield prefix + child.tag, (child.text or "").strip()
            yield from walk(child, f"{prefix}{child.tag}/")

    root = ElementTree.fromstring(report)
    return [Gpu(gpu.get("id"), root.findtext("driver_version"), list(walk(gpu, "")), True) for gpu in root.findall("gpu")]


def parse_text(report):
    driver = re.search(r"(?:Driver|KMD) Version\s*: (\S+)", report)[1]
    gpus = []
    for bus_id, body in re.findall(r"(?m)^GPU (\w{8}:\w\w:\w\w\.\w)\s*\n((?: .*\n|\s*\n)+)", report):
        entries, path = [], []
        for line in filter(str.strip, body.splitlines()):
            name, _, text = (part.strip() for part in line.partition(" : "))
            path[(len(line) - len(line.lstrip())) // 4 - 1:] = [name]
            entries.append(("/".join(path), text))
        gpus.append(Gpu(bus_id, driver, entries, False))
    return gpus
