"""Containers and programs by name."""

import json

from fakes.nvidia import H100, NvidiaMachine
from fakes.procfs import add_process
from fakes.sysfs import write
from support.harness import TestCase, main, snapshot


class Names(TestCase):
    def test_docker_and_podman_name_containers_and_no_secret_shows(self):
        machine, procfs, docker = NvidiaMachine(self.folder, 1, H100), self.folder / "proc", self.folder / "docker"
        first, second, third, fourth = (letter * 64 for letter in "abcd")
        config = {"Config": {"Env": ['KEY="Name":"/secret"'], "Name": "secret"}, "Name": "/jellyfin", "Mounts": [{"Name": "secret"}]}
        write(docker / f"containers/{first}/config.v2.json", json.dumps(config))
        write(docker / f"containers/{second}/config.v2.json", '{"Name": "/secret", ')
        add_process(procfs, 11, "pt_main_thread", f"0::/system.slice/docker-{first}.scope", arguments=["python3", "--key=secret"])
        add_process(procfs, 12, "broken", f"0::/docker/{second}")
        add_process(procfs, 20, "conmon", f"0::/machine.slice/libpod-conmon-{third}.scope", arguments=["conmon", "-c", third, "-n", "ollama"])
        add_process(procfs, 21, "sh", f"0::/machine.slice/libpod-{third}.scope", parent=20)
        add_process(procfs, 13, "runner", f"0::/machine.slice/libpod-{third}.scope", parent=21)
        add_process(procfs, 30, "conmon", f"0::/libpod-{fourth}.scope", arguments=["conmon", "-c", fourth, "-n", "secret"])
        add_process(procfs, 14, "liar", f"0::/libpod-{fourth}.scope", parent=30)
        machine.set({"0.Compute": " ".join(f"{pid} 1000 0" for pid in range(11, 15))})
        page = snapshot(*machine.flags(), f"--path.docker={docker}", environment=machine.environment)
        self.assertEqual({s.labels["process"]: s.labels.get("workload_container") for s in page.find("gpu_process_memory_used_bytes")},
                         {"python3": "jellyfin", "broken": None, "runner": "ollama", "liar": None})
        self.assertNotIn("secret", str(page.samples))


if __name__ == "__main__":
    main()
