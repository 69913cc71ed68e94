"""A GL program, with libgputally-gl.so preloaded."""

from pathlib import Path

from fakes.sysfs import write
from support.harness import BUILD, Program

PRELOAD = BUILD / "libgputally-gl.so"
RENDER, PIPELINE = "Render Metrics Basic set", "Pipeline Statistics Registers"
IRIS = next(Path("/usr/lib").glob("*/dri/iris_dri.so"), Path("iris_dri.so"))


def fake_driver(table):
    return {"LD_LIBRARY_PATH": f"{BUILD}/tests/fake_gl", "FAKE_GL": str(table)}


def mesa_iris(folder):
    write(folder / "renderD128", b"")
    return {"LD_PRELOAD": f"{BUILD}/tests/libfake_i915.so", "FAKE_I915": f"{folder}/renderD128", "INTEL_NO_HW": "1",
            "MESA_SHADER_CACHE_DISABLE": "true", "INTEL_DEBUG": "no-oaconfig"}


class GlProgram(Program):
    def __init__(self, name, environment, frames=40, way="egl", preload=PRELOAD):
        """`name` is a path whose last part the process is then known by."""
        if not name.exists():
            name.symlink_to(BUILD / "tests/gl_program")
        super().__init__([name, frames, way], environment | {"LD_PRELOAD": f"{preload} {environment.get('LD_PRELOAD', '')}"})
        self.microseconds = float(self.wait_for_log(r"microseconds a frame: (\S+)\n")[1])
        assert "wrong errors: 0" in self.log(), self.log()

    def stop(self):
        self.process.stdin.close()
        return self.process.wait(20)
