"""A real Prometheus server on loopback."""

import json
import socket
from urllib.parse import urlencode

from support.harness import Program, eventually, request


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Prometheus(Program):
    def __init__(self, folder, jobs, **settings):
        """`jobs` maps a job's name to the exporter's port, the scrape interval and any further settings."""
        configuration = settings | {"scrape_configs": [
            {"job_name": job, "scrape_interval": interval, "static_configs": [{"targets": [f"127.0.0.1:{port}"]}], **dict(*more)}
            for job, (port, interval, *more) in jobs.items()]}
        (folder / "prometheus.yml").write_text(json.dumps(configuration))
        self.port = free_port()
        super().__init__(["prometheus", f"--config.file={folder}/prometheus.yml",
                          f"--storage.tsdb.path={folder}/data",
                          f"--web.listen-address=127.0.0.1:{self.port}"])
        self.wait_for_log("Server is ready")

    def query(self, promql):
        reply = json.loads(request(self.port, "/api/v1/query?" + urlencode({"query": promql})).body)
        assert reply["status"] == "success", reply
        return reply["data"]["result"]

    def value(self, promql):
        (only,) = self.query(promql)
        return float(only["value"][1])

    def wait_for(self, promql):
        return eventually(lambda: self.query(promql), seconds=60)
