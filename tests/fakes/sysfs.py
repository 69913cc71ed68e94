"""amdgpu cards in a folder that stands in for /sys."""

import os
import shutil
import struct
import time


def write(path, contents):
    """Replaces the file in one step, so that no reader sees half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(".partial")
    partial.write_bytes(contents if isinstance(contents, bytes) else f"{contents}\n".encode())
    partial.replace(path)


def list_in_drm(sysfs, number, device):
    """Makes a device of any driver a DRM card."""
    write(sysfs / f"class/drm/card{number}/dev", f"226:{number}")
    (sysfs / f"class/drm/card{number}/device").symlink_to(device)


class Card:
    def __init__(self, sysfs, number, files=None):
        self.address = f"0000:{number + 1:02x}:00.0"
        self.device = sysfs / "devices/pci0000:00" / self.address
        self.hwmon = f"hwmon/hwmon{number}"
        self.set({"uevent": f"DRIVER=amdgpu\nPCI_ID=1002:73BF\nPCI_SLOT_NAME={self.address}"})
        self.set(typical_files() if files is None else files)
        self._links = []
        for kind, name in (("drm", f"card{number}"), ("hwmon", f"hwmon{number}")):
            (self.device / kind / name).mkdir(parents=True, exist_ok=True)
            (self.device / kind / name / "device").symlink_to(self.device)
            self._links.append(sysfs / "class" / kind / name)
            self._links[-1].parent.mkdir(parents=True, exist_ok=True)
            self._links[-1].symlink_to(self.device / kind / name)

    def path(self, name):
        return self.device / name.replace("HW", self.hwmon)

    def set(self, files):
        """HW in a name stands for the card's hwmon folder."""
        for name, contents in files.items():
            write(self.path(name), contents)

    def fdinfo(self, client, **statistics):
        """`memory_vram="4 KiB"` gives the line drm-memory-vram."""
        lines = {"driver": "amdgpu", "pdev": self.address, "client_id": client} | statistics
        return "\n".join(f"drm-{key.replace('_', '-')}:\t{value}" for key, value in lines.items())

    def hang(self, name):
        """Opening a FIFO blocks, as a call into a stuck driver does."""
        os.mkfifo(self.path(".fifo"))
        os.link(self.path(".fifo"), self.path(".hung"))
        self.path(".fifo").replace(self.path(name))

    def resume(self, name, contents):
        self.set({name: contents})
        with open(self.path(".hung"), "r+b", buffering=0):  # a writer lets the opening return
            time.sleep(0.1)
        self.path(".hung").unlink()

    def unplug(self):
        for link in self._links:
            link.unlink()
        shutil.rmtree(self.device)


def typical_files():
    """The files of a Radeon RX 6900 XT."""
    table = bytearray(b"\xff" * 120)
    struct.pack_into("<HBB10H", table, 0, 120, 1, 3, 56, 59, 54, 49, 49, 51, 3, 0, 0, 36)
    struct.pack_into("<2H", table, 74, 16, 160)
    struct.pack_into("<Q", table, 112, 0)
    files = {
        "gpu_metrics": bytes(table), "gpu_busy_percent": 3, "mem_busy_percent": 1,
        "revision": "0xc0", "unique_id": "0123456789abcdef", "pcie_replay_count": 0,
        "mem_info_vram_vendor": "samsung", "power_dpm_force_performance_level": "auto",
        "pp_dpm_sclk": "0: 500Mhz *\n1: 2660Mhz", "pp_dpm_mclk": "0: 96Mhz\n1: 1000Mhz *",
        "power/runtime_status": "active", "power/control": "on",
        "aer_dev_correctable": "RxErr 0\nTOTAL_ERR_COR 0",
        "aer_dev_nonfatal": "DLP 0\nTOTAL_ERR_NONFATAL 0", "aer_dev_fatal": "DLP 0\nTOTAL_ERR_FATAL 0",
        "HW/name": "amdgpu", "HW/power1_average": 36000000, "HW/power1_cap": 289000000,
        "HW/power1_label": "PPT", "HW/fan1_input": 900, "HW/fan1_max": 3400, "HW/pwm1": 60,
        "HW/freq1_input": 500000000, "HW/freq1_label": "sclk", "HW/freq2_input": 1000000000,
        "HW/freq2_label": "mclk", "HW/in0_input": 806, "HW/in0_label": "vddgfx",
    }
    for pool in ("vram", "vis_vram", "gtt"):
        files |= {f"mem_info_{pool}_used": 668274688, f"mem_info_{pool}_total": 17163091968}
    for which in ("current", "max"):
        files |= {f"{which}_link_speed": "16.0 GT/s PCIe", f"{which}_link_width": 16}
    for number, label in enumerate(("edge", "junction", "mem"), 1):
        files |= {f"HW/temp{number}_label": label, f"HW/temp{number}_input": 55000 + 1000 * number,
                  f"HW/temp{number}_crit": 100000, f"HW/temp{number}_emergency": 105000}
    return files
