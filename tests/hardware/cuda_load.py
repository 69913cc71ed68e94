"""A load of known duty, through the CUDA driver alone: no toolkit is needed."""

import ctypes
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
        self.spin(0.01)

    def _call(self, name, *arguments):
        if status := getattr(self._cuda, name)(*arguments):
            raise RuntimeError(f"{name} failed with CUDA error {status}")

    def spin(self, seconds):
        """Returns how long the GPU was busy."""
        nanoseconds = ctypes.c_uint64(int(seconds * 1e9))
        arguments = (ctypes.c_void_p * 1)(ctypes.addressof(nanoseconds))
        start = time.monotonic()
        self._call("cuLaunchKernel", self._kernel, 16, 1, 1, 256, 1, 1, 0, None, arguments, None)
        self._call("cuCtxSynchronize")
        return time.monotonic() - start

    def run(self, seconds, duty):
        """Bursts that do not line up with one-second ticks. Returns the busy seconds."""
        period, busy, end = 0.73, 0, time.monotonic() + seconds
        while time.monotonic() < end:
            busy += self.spin(period * duty)
            time.sleep(period * (1 - duty))
        return busy
