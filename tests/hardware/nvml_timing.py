"""Calls NVML directly, to time each call, and to measure power and take samples apart from the exporter."""

import ctypes
import statistics
import struct
import time


def words(*values):
    """A zeroed buffer that starts with these 32-bit words."""
    return (ctypes.c_uint * 16384)(*values)


def device_calls():
    """Each function that the exporter repeats, with its arguments after the device."""
    out, no_cursor = words, ctypes.c_uint64(0)
    calls = {name: [out()] for name in (
        "UtilizationRates PowerUsage EnforcedPowerLimit TotalEnergyConsumption PerformanceState NumFans "
        "CurrentClocksEventReasons RetiredPagesPendingStatus CurrPcieLinkGeneration MaxPcieLinkGeneration "
        "CurrPcieLinkWidth MaxPcieLinkWidth PcieReplayCounter PciInfo_v3").split()}
    calls |= {name: [0, out()] for name in ("ClockInfo MaxClockInfo TemperatureThreshold FanSpeed_v2 PcieThroughput "
                                            "NvLinkState ViolationStatus").split()}
    calls |= {name: [out(), out()] for name in ("EncoderUtilization", "DecoderUtilization", "MigMode")}
    calls |= {name: [0, 0, out()] for name in ("TotalEccErrors", "NvLinkErrorCounter")}
    calls |= {f"{kind}RunningProcesses_v2": [out(256), out()] for kind in ("Compute", "MPSCompute", "Graphics")}
    calls |= {f"FieldValues {field}": [1, out(field)] for field in (74, 82, 138, 230, 269)}
    return calls | {
        "MemoryInfo_v2": [out(0x02000028)], "TemperatureV": [out(0x0100000C)], "MarginTemperature": [out(0x01000008)],
        "FanSpeedRPM": [out(0x0100000C)], "RemappedRows": [out(), out(), out(), out()], "RetiredPages": [0, out(), None],
        "Samples": [1, no_cursor, out(), out(256), out()], "ProcessUtilization": [out(), out(256), no_cursor]}


class Nvml:
    def __init__(self, library, index):
        self._nvml, self._device = ctypes.CDLL(library), ctypes.c_void_p()
        if status := self._nvml.nvmlInit_v2() or self._nvml.nvmlDeviceGetHandleByIndex_v2(index, ctypes.byref(self._device)):
            raise RuntimeError(f"NVML error {status}")

    def watts(self):
        milliwatts = ctypes.c_uint()
        return None if self._nvml.nvmlDeviceGetPowerUsage(self._device, ctypes.byref(milliwatts)) else milliwatts.value / 1e3

    def _entries(self, name, layout, arguments):
        """`arguments` places the count and the buffer. An error gives its code."""
        count, buffer = ctypes.c_uint(1024), words()
        status, _ = self._time("nvmlDeviceGet" + name, self._device, *arguments(ctypes.byref(count), buffer))
        return status or list(struct.iter_unpack(layout, bytes(buffer)[:count.value * struct.calcsize(layout)]))

    def samples(self, cursor):
        """Each is the time in microseconds and the GPU's utilization."""
        return self._entries("Samples", "QI4x", lambda count, buffer: (1, ctypes.c_uint64(cursor), words(), count, buffer))

    def process_samples(self, cursor):
        """Each is a pid, the time, and the utilization of the SMs, memory, encoder and decoder."""
        return self._entries("ProcessUtilization", "IQ4I", lambda count, buffer: (buffer, count, ctypes.c_uint64(cursor)))

    def processes(self):
        """Each is a pid and its bytes."""
        return self._entries("ComputeRunningProcesses_v2", "IQ8x", lambda count, buffer: (count, buffer))

    def _time(self, symbol, *arguments):
        start = time.perf_counter()
        status = getattr(self._nvml, symbol)(*arguments) if hasattr(self._nvml, symbol) else 13
        return status, (time.perf_counter() - start) * 1e6

    def timings(self):
        """Each call's name, status and median microseconds."""
        sample, events = ctypes.c_void_p(), ctypes.c_void_p()
        self._time("nvmlGpmSampleAlloc", ctypes.byref(sample))
        self._time("nvmlEventSetCreate", ctypes.byref(events))
        self._time("nvmlDeviceRegisterEvents", self._device, ctypes.c_uint64(8), events)
        rounds = [{name: self._time("nvmlDeviceGet" + name.split()[0], self._device, *arguments)
                   for name, arguments in device_calls().items()}
                  | {"GpmSampleGet": self._time("nvmlGpmSampleGet", self._device, sample),
                     "EventSetWait_v2": self._time("nvmlEventSetWait_v2", events, words(), 0)} for _ in range(9)]
        self._time("nvmlGpmSampleFree", sample)
        self._time("nvmlEventSetFree", events)
        return [(name, rounds[-1][name][0], statistics.median(r[name][1] for r in rounds)) for name in rounds[0]]
