"""A CA with a server and a scraper, and another CA with a stranger."""

import contextlib
import http.client

from fakes.certificates import issue
from fakes.sysfs import write
from support.harness import Exporter, TestCase


def status(exporter, **options):
    """None where the connection is refused."""
    with contextlib.suppress(OSError, http.client.HTTPException):
        return exporter.request(**options).status


class SecurityCase(TestCase):
    def setUp(self):
        super().setUp()
        for name, issuer in (("ca", None), ("server", "ca"), ("scraper", "ca"), ("other", None), ("stranger", "other")):
            issue(self.folder, name, issuer)

    def serve(self, text, name="web.yml"):
        write(self.folder / name, text)
        return self.enterContext(Exporter("--demo", f"--web.config.file={self.folder / name}"))
