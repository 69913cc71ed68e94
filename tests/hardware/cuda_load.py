"""A load of known duty, through the CUDA driver alone: no toolkit is needed.

As a program, it takes LIBRARY ADDRESS NAME BUSY PERIOD TURNS, and prints each kernel's times as JSON.
"""

import ctypes
import json
import os
import sys
import time

# Spins until the GPU's own clock says that the given nanoseconds have passed.
KERNEL = b"""
.version 6.0
.target sm_50
.address_size 64
.visible .entry spin(.param .u64 nanoseconds) {
  .reg .pred %more;
  .reg .u64 %now, %end;
  ld.param.u64 %end, [nanoseconds];
  mov.u64 %now, %globaltimer;
  add.u64 %end, %end, %now;
again:
  mov.u64 %now, %globaltimer;
  setp.lt.u64 %more, %now, %end;
  @%more bra again;
  ret;
}
"""


class Load:
    def __init__(self, library, address):
        self._cuda = ctypes.CDLL(library)
        device, context, module, self._kernel = ctypes.c_int(), ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p()
        self._call("cuInit", 0)
        self._call("cuDeviceGetByPCIBusId", ctypes.byref(device), address.encode())
        self._call("cuDevicePrimaryCtxRetain", ctypes.byref(context), device)
        self._call("cuCtxSetCurrent", context)
        self._call("cuModuleLoadData", ctypes.byref(module), KERNEL)
        self._call("cuModuleGetFunction", ctypes.byref(self._kernel), module, b"spin")
        self._began, self._ended = ctypes.c_void_p(), ctypes.c_void_p()
        for event in (self._began, self._ended):
            self._call("cuEventCreate", ctypes.byref(event), 0)
        self.spin(0.0001)

    def _call(self, name, *arguments):
        if status := getattr(self._cuda, name)(*arguments):
            raise RuntimeError(f"{name} failed with CUDA error {status}")

    def spin(self, seconds):
        """Returns how long the GPU was busy, by its own events."""
        nanoseconds = ctypes.c_uint64(int(seconds * 1e9))
        arguments = (ctypes.c_void_p * 1)(ctypes.addressof(nanoseconds))
        milliseconds = ctypes.c_float()
        self._call("cuEventRecord", self._began, None)
        self._call("cuLaunchKernel", self._kernel, 16, 1, 1, 256, 1, 1, 0, None, arguments, None)
        self._call("cuEventRecord", self._ended, None)
        self._call("cuCtxSynchronize")
        self._call("cuEventElapsedTime", ctypes.byref(milliseconds), self._began, self._ended)
        return milliseconds.value / 1e3

    def run(self, seconds, duty):
        """Bursts that do not line up with one-second ticks. Returns the busy seconds."""
        period, busy, end = 0.73, 0, time.monotonic() + seconds
        while time.monotonic() < end:
            busy += self.spin(period * duty)
            time.sleep(period * (1 - duty))
        return busy


def main(library, address, name, busy, period, turns):
    ctypes.CDLL(None).prctl(15, name.encode())  # PR_SET_NAME; with the first argument, it gives the `process` label
    load = Load(library, address)
    for turn in range(int(turns)):
        time.sleep((float(period) - float(busy)) * (turn > 0))
        seconds = load.spin(float(busy))
        print(json.dumps({"name": name, "pid": os.getpid(), "end": time.time(), "seconds": seconds}), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
