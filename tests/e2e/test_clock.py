"""A wall clock that jumps, by libfaketime."""

import shutil
import time
from pathlib import Path

from fakes.sysfs import Card, write
from support.harness import Exporter, TestCase, main


class Clock(TestCase):
    def test_totals_follow_real_time(self):
        card, start = Card(self.folder, 0), time.monotonic()
        write(self.folder / "offset", "+0")
        libraries = Path(shutil.which("faketime")).resolve().parents[1] / "lib"
        library = next(path for folder in ("", "*/") for path in libraries.glob(f"{folder}faketime/libfaketimeMT.so.1"))
        faked = {"LD_PRELOAD": str(library), "FAKETIME_NO_CACHE": "1",
                 "FAKETIME_TIMESTAMP_FILE": str(self.folder / "offset"), "FAKETIME_DONT_FAKE_MONOTONIC": "1"}
        with Exporter(f"--path.sysfs={self.folder}", "--sample.interval=50ms", environment=faked) as exporter:
            for years, sensor in ((3, "temp1_input"), (-3, "temp2_input")):
                write(self.folder / "offset", f"{years:+}y")
                card.set({f"HW/{sensor}": "worth a log line"})
                joules = exporter.scrape().value("gpu_energy_joules_total")
                page = exporter.scrape_when(lambda page: page.value("gpu_energy_joules_total") > joules + 36)
                self.assertAlmostEqual(int(exporter.wait_for_log(rf"time=(\d+).*{sensor}")[1]), time.gmtime().tm_year + years, delta=1)
                self.assertLess(page.value("gpu_energy_joules_total"), 36 * (time.monotonic() - start))
                self.assertLess(page.value("gpu_idle_seconds_total"), time.monotonic() - start)


if __name__ == "__main__":
    main()
