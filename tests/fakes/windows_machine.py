"""A machine with the fake D3DKMT, PDH and ADL of windows/. Offsets are those of the vendors' headers."""

import shutil

from fakes.nvidia import NvidiaMachine
from support.harness import BUILD, IS_WINDOWS, Exporter

SUFFIX = "dll" if IS_WINDOWS else "so"
RENDERS, DISPLAYS, SOFTWARE, INDIRECT = 1, 2, 4, 64
ENGINES, ADAPTER_VRAM, ADAPTER_SHARED, PROCESS_VRAM, PROCESS_SHARED = (
    f"pdh.GPU{name}" for name in ("EngineRunningTime", "AdapterMemoryDedicatedUsage", "AdapterMemorySharedUsage",
                                  "ProcessMemoryDedicatedUsage", "ProcessMemorySharedUsage"))


def fields(values, width=4):
    """From {offset: value}."""
    return " ".join(f"{offset} {width} {value % 2 ** (8 * width)}" for offset, value in values.items())


def text_at(offset, data):
    return fields(dict(enumerate(data, offset)), 1)


def instance(luid, value=0, pid=None, node=None, kind="3D", busy=0.0, status=0):
    name = f"pid_{pid}_" * (pid is not None) + f"luid_0x00000000_0x{luid:08X}_phys_0" + f"_eng_{node}_engtype_{kind}" * (node is not None)
    return f"{name}={value}={busy * 1e7}={status}|"


def pm_log(sensors):
    return fields({4 + 8 * id + 4 * part: (1, value)[part] for id, value in sensors.items() for part in (0, 1)})


class WindowsMachine(NvidiaMachine):
    def __init__(self, folder, nvidia_gpus=0, **nvidia):
        super().__init__(folder, nvidia_gpus, **nvidia)
        self.luids = []
        for name in ("gdi32", "pdh", "atiadlxx"):
            shutil.copy(BUILD / f"tests/libfake_windows.{SUFFIX}", folder / f"{name}.dll")
        self.set({"system.Luids": "", "adl.Create": "", "adl.Count": fields({0: 0})}
                 | dict.fromkeys((ENGINES, ADAPTER_VRAM, ADAPTER_SHARED, PROCESS_VRAM, PROCESS_SHARED), ""))

    def add(self, luid, bus, name="GPU", ids=(0x1002, 0x744C), kind=RENDERS | DISPLAYS, info=None):
        """`info` adds answers by "type.first input"; None removes one."""
        self.luids.append(luid)
        info = {"6.0": fields({0: bus}), "8.0": text_at(0, name.encode("utf-16-le")), "15.0": fields({0: kind}),
                "31.0": fields({4: ids[0], 8: ids[1]})} | (info or {})
        self.set({f"{luid}.Open": "", "system.Luids": " ".join(map(str, self.luids))}
                 | {f"{luid}.Info.{key}": answer for key, answer in info.items()})

    def remove(self, luid):
        self.luids.remove(luid)
        self.set({f"{luid}.Open": None, "system.Luids": " ".join(map(str, self.luids))})

    def list_in_adl(self, *entries):
        """Each is a bus, a function and a vendor."""
        self.set({"adl.Count": fields({0: len(entries)}), "adl.Adapters": " ".join(
            fields({1572 * i + offset: value for offset, value in {4: i, 264: bus, 272: function, 276: vendor, 792: 1}.items()})
            for i, (bus, function, vendor) in enumerate(entries))})

    def exporter(self, *flags):
        return Exporter("--collector.wddm", "--collector.adl", f"--wddm.libraries={self.folder}", f"--path.procfs={self.folder}/proc",
                        f"--path.sysfs={self.folder}/sys", f"--nvml.library={BUILD}/tests/libfake_nvml_all.{SUFFIX}",
                        "--sample.interval=100ms", *flags, environment=self.environment)
