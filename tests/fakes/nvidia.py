"""A machine with the fake NVIDIA driver. nvml/script.h explains the keys."""

import time

from fakes.sysfs import write
from support.harness import BUILD, IS_WINDOWS, Exporter

MIB = 1 << 20
H100 = {
    "Name": "NVIDIA H100 80GB HBM3", "UtilizationRates": "40 10", "EncoderUtilization": 20,
    "DecoderUtilization": 0, "Samples.1": 40, "MemoryInfo_v2": f"{81559 * MIB} {479 * MIB} {1000 * MIB}",
    "PowerUsage": 300_500, "EnforcedPowerLimit": 700_000, "TotalEnergyConsumption": "rate 300500",
    "PerformanceState": 0, "CurrentClocksEventReasons": 0, "Temperature.0": 55, "Field.82.0": 61,
    "MarginTemperature": 32, "TemperatureThreshold.0": 92, "TemperatureThreshold.1": 89,
    "TemperatureThreshold.2": 95, "CurrPcieLinkGeneration": 5, "MaxPcieLinkGeneration": 5,
    "CurrPcieLinkWidth": 16, "MaxPcieLinkWidth": 16, "PcieReplayCounter": 9, "RegisterEvents": 1,
    "RemappedRows": "2 1 1 0", "Field.230.0": 0, "GpmSample": 1, "Compute": "", "ProcessUtilization": "",
    "Serial": "1654823000123", "BoardPartNumber": "692-2G520-0200-000", "VbiosVersion": "96.00.A5.00.01",
    "InforomImageVersion": "G520.0200.00.05", "GspFirmwareVersion": "590.48.01", "ModuleId": 7, "MinorNumber": 0,
    "PlatformInfo": "0 0 0 1", "ValidateInforom": 1, "JpgUtilization": 0, "OfaUtilization": 0, "Fabric": "3 0 0 0",
    "SramThreshold": "error 4", "RepairStatus": "0 0", "UnrepairableMemoryFlag_v1": 0, "RowRemapperHistogram": "2560 0 0 0 0",
    "Field.1.0": 1, "Field.2.0": 1, "Field.91.0": 18, "Field.185.2": 43_190, "Field.186.0": 300_500, "Field.188.0": 700_000, "Field.189.0": 700_000,
    **{f"Field.{field}.0": 0 for field in (95, 169, 173, 179, 180)},
    **{f"Field.164.{link}": 26_562 for link in range(18)},
    **{f"{kind}ClockInfo.{clock}": 1980 for kind in ("", "Max") for clock in (0, 2, 3)},
    **{f"Field.{field}.0": 0 for field in (74, 76, 269, 270, 271)},
    **{f"TotalEccErrors.{kind}.{span}": 10 * span + kind for kind in (0, 1) for span in (0, 1)},
    **{f"Gpm.{metric}": 2 * metric for metric in (2, 3, 5, 10, 11, 12, 13, 20, 21)},
    **{f"NvLinkState.{link}": 1 for link in range(18)},
    **{f"Field.{field}.{link}": "rate 1000" for field in (138, 139) for link in range(18)},
    **{f"NvLinkErrorCounter.{link}.{kind}": kind for link in range(18) for kind in range(4)},
}
HEALTHY_H100 = H100 | {"RemappedRows": "0 0 0 0", "TotalEccErrors.1.0": 0}


def address(gpu):
    return f"0000:{0xa0 + gpu:02x}:00.0"


def mig_slices(gpu, percents):
    """Answers for a GPU under MIG, whose slices have these ids and are this busy."""
    answers = {f"{gpu}.MigMode": 1, f"{gpu}.MaxMigDeviceCount": 7, f"{gpu}.UtilizationRates": "error 3", f"{gpu}.Samples.1": "error 3"}
    for slot, (number, percent) in enumerate(percents.items()):
        answers |= {f"{gpu}/{slot}.GpuInstanceId": number, f"{gpu}/{slot}.UUID": f"MIG-{gpu}-{number}", f"{gpu}/{slot}.Name": "H100 MIG 3g.40gb",
                    f"{gpu}/{slot}.MemoryInfo_v2": f"{40000 * MIB} 0 {100 * MIB}", f"{gpu}.SliceGpm.{number}.1": percent,
                    f"{gpu}.Placement.{number}": f"9 {4 * slot} 4"}
    return answers


def library(symbols="all"):
    return BUILD / f"tests/libfake_nvml_{symbols}.so"


class NvidiaMachine:
    def __init__(self, folder, count=1, answers=H100):
        self.folder, self.script = folder, {}
        for tree in ("sys", "proc", "log"):
            (folder / tree).mkdir(parents=True, exist_ok=True)
        self.environment = {"FAKE_NVML": str(folder / "nvml")}
        for gpu in range(count):
            self.script |= {f"{gpu}.Address": "0000" + address(gpu).upper(), f"{gpu}.UUID": f"GPU-{gpu}",
                            f"system.Index.{address(gpu)}": gpu}
        self.set({"system.Init": 1, "system.Count": count, "system.DriverVersion": "590.48.01",
                  "system.BootedAtMs": 0 if IS_WINDOWS else max(round(time.monotonic() * 1000) - 1_000_000, 0)}
                 | {f"*.{key}": value for key, value in answers.items()})

    def set(self, answers):
        """None removes a key."""
        self.script = {key: value for key, value in (self.script | answers).items() if value is not None}
        write(self.folder / "nvml", "\n".join(f"{key} {value}" for key, value in self.script.items()))

    def plug(self, gpu, driver="nvidia", files=None):
        """Puts the card on the PCI bus too."""
        device = self.folder / "sys/bus/pci/devices" / address(gpu)
        uevent = f"PCI_ID=10DE:2330\nPCI_SLOT_NAME={address(gpu)}" + (f"\nDRIVER={driver}" if driver else "")
        for name, contents in ({"vendor": "0x10de", "device": "0x2330", "class": "0x030200", "uevent": uevent}
                               | (files or {})).items():
            write(device / name, contents)
        return device

    def sessions(self):
        """Each "init", "refusal" and "shutdown" so far."""
        log = self.folder / "nvml.log"
        return [word for word in log.read_text().split() if word in ("init", "refusal", "shutdown")] if log.exists() else []

    def calls(self):
        """Each call so far, with "system.Trace" set. Each field of a call is listed too."""
        return [word[5:] for word in (self.folder / "nvml.log").read_text().split() if word.startswith("call:")]

    def flags(self, symbols="all"):
        return [f"--nvml.library={library(symbols)}", f"--path.sysfs={self.folder}/sys",
                f"--path.procfs={self.folder}/proc", f"--path.logs={self.folder}/log"]

    def exporter(self, *flags, symbols="all", interval="100ms"):
        return Exporter(*self.flags(symbols), f"--sample.interval={interval}", *flags, environment=self.environment)
