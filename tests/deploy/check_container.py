"""The image, built by buildah and run by podman: as it comes, as the chart runs it, and as a sidecar."""

import json
import re
import sysconfig
import tempfile
from pathlib import Path

import yaml

from deploy.captured import VRAM_USED, rx6900xt
from deploy.check_kubernetes import render
from fakes.certificates import TLS, client, issue
from fakes.jvm import Jvm
from fakes.nvidia import NvidiaMachine, library
from support.harness import DEPS, REPOSITORY, Exporter, Page, Program, TestCase, call, main, parse_text
from support.prometheus import free_port

STORAGE = ["--storage-driver=vfs", f"--root={DEPS}/containers"]
PODMAN = ["podman", *STORAGE, "--runtime=runc"]
LIMITS = ["--ulimit=nofile=1024:1024", "--ulimit=nproc=1024:1024"]
IMAGE = "localhost/gputally"


def build_image(arch, tag):
    call("buildah", *STORAGE, "bud", "--isolation=chroot", "--pull-never", "--format=docker", "--build-arg=BASE=localhost/debian",
         f"--platform=linux/{arch}", "--build-arg=BUILDPLATFORM=linux/amd64",  # buildah 1.28 takes the target's for it
         "-f", "docker/Dockerfile", "-t", tag, ".", cwd=REPOSITORY)


def setUpModule():
    base = call("buildah", *STORAGE, "from", "scratch").strip()
    call("buildah", *STORAGE, "add", base, DEPS / "bookworm", "/")
    # It trusts what this machine trusts, such as a company's proxy.
    call("buildah", *STORAGE, "add", base, *["/usr/local/share/ca-certificates"] * 2)
    call("buildah", *STORAGE, "commit", "--rm", base, "localhost/debian")
    build_image("amd64", IMAGE)


class Container(Exporter):
    def __init__(self, options, flags=()):
        self.port = free_port()
        self.name = f"gputally-{self.port}"
        self._reports = tempfile.TemporaryDirectory()
        Program.__init__(self, [*PODMAN, "run", "--rm", f"--name={self.name}", "--network=host", *LIMITS,
                                "--read-only", "--read-only-tmpfs=false", "--cap-drop=all", "--security-opt=no-new-privileges",
                                f"--env=GPUTALLY_WEB_LISTEN_ADDRESS=127.0.0.1:{self.port}", *options, IMAGE, *flags])
        self.wait_for_log("listening on")

    def status(self, field):
        pid = call(*PODMAN, "inspect", "--format={{.State.Pid}}", self.name).strip()
        return re.search(rf"{field}:\s+(\w+)", Path(f"/proc/{pid}/status").read_text())[1]


def as_user(uid):
    """A JVM writes its counters only as a user with a name."""
    return ["setpriv", f"--reuid={uid}", f"--regid={uid}", "--clear-groups"]


class Image(TestCase):
    def test_it_is_small_and_has_no_shell(self):
        (image,) = json.loads(call(*PODMAN, "image", "inspect", IMAGE))
        print(f"unpacked: {image['Size'] / 1e6:.1f} MB")
        self.assertLess(image["Size"], 40e6)
        self.assertIn("GPUTALLY_WEB_LISTEN_ADDRESS=:10478", image["Config"]["Env"])
        self.assertEqual(image["Healthcheck"]["Test"], ["CMD", "/usr/bin/gputally", "healthcheck"])

    def test_the_one_for_arm64_serves_under_an_emulator(self):
        build_image("arm64", f"{IMAGE}-arm64")
        (image,) = json.loads(call(*PODMAN, "image", "inspect", f"{IMAGE}-arm64"))
        self.assertEqual(image["Architecture"], "arm64")
        root = call(*PODMAN, "image", "mount", f"{IMAGE}-arm64").strip()
        page = Page(parse_text(call(DEPS / "qemu/bin/qemu-execve-aarch64", "-L", root, f"{root}/usr/bin/gputally", "snapshot",
                                    "--no-collector.nvml", f"--path.sysfs={rx6900xt(self.folder)}")))
        self.assertEqual(page.value("gpu_memory_used_bytes", pool="vram"), VRAM_USED)

    def test_it_serves_a_mounted_tree_as_nobody_and_is_healthy(self):
        with Container([f"--volume={rx6900xt(self.folder)}:/host/sys:ro"], ["--path.sysfs=/host/sys"]) as container:
            page = container.scrape()
            self.assertEqual(page.value("gpu_memory_used_bytes", pool="vram"), VRAM_USED)
            self.assertIn("6900 XT", page.find("gpu_info")[0].labels["model"])
            self.assertEqual(container.status("Uid"), "65534")
            call(*PODMAN, "healthcheck", "run", container.name)

    def test_it_loads_nvml_from_where_the_toolkit_puts_it(self):
        NvidiaMachine(self.folder)
        libraries = f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}"
        # NVML needs only glibc's libraries, and the fake needs C++'s too.
        for needed in ("libdl.so.2", "libm.so.6", "libpthread.so.0", "librt.so.1"):
            with Container([f"--volume={library()}:{libraries}/libnvidia-ml.so.1:ro", f"--volume={self.folder}/nvml:/nvml:ro", "--env=FAKE_NVML=/nvml",
                            f"--env=LD_PRELOAD={needed}", *(f"--volume={libraries}/{name}:{libraries}/{name}:ro" for name in ("libstdc++.so.6", "libgcc_s.so.1"))]) as container:
                self.assertEqual(container.scrape().value("gpu_power_watts"), 300.5)
                self.assertNotIn("cannot be preloaded", container.log())

    def test_it_serves_tls(self):
        issue(self.folder, "server")
        (self.folder / "web.yml").write_text(TLS)
        call("chmod", "-R", "a+rX", self.folder)
        with Container([f"--volume={self.folder}:/etc/gputally:ro", "--env=GPUTALLY_WEB_CONFIG_FILE=/etc/gputally/web.yml"]) as container:
            self.assertEqual(container.request(tls=client(self.folder, "server")).status, 200)
            call(*PODMAN, "healthcheck", "run", container.name)

    def test_the_charts_capabilities_reach_the_process(self):
        context = yaml.safe_load(render())["spec"]["template"]["spec"]["containers"][0]["securityContext"]
        options = ["--pid=host", f"--user={context['runAsUser']}", *(f"--cap-add={name}" for name in context["capabilities"]["add"])]
        with Jvm(17, wrapper=as_user(65534)) as jvm, Container(options) as container:
            self.assertEqual(int(container.status("CapEff"), 16), 1 << 2 | 1 << 19 | 1 << 38)
            container.scrape_when(lambda page: page.find("jvm_threads_current", pid=str(jvm.process.pid)))

    def test_a_sidecar_sees_its_own_users_jvm_alone(self):
        with Jvm(17, wrapper=as_user(1)) as own, Jvm(17, wrapper=as_user(65534)), \
                Container(["--pid=host", "--user=1:1"]) as container:
            page = container.scrape_when(lambda page: page.find("jvm_threads_current"))
            self.assertEqual(list(page.values("jvm_threads_current", "pid")), [str(own.process.pid)])


if __name__ == "__main__":
    main()
