"""Headless Chromium that can reach loopback only. As a program: URL FILE saves the README's picture."""

import os
import shutil
import sys

from support.harness import skip_all

try:
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service
except ImportError:
    skip_all("Selenium is missing; scripts/test --full installs it")


class Browser(webdriver.Chrome):
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in ("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
                     "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--hide-scrollbars",
                     "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", *["--no-sandbox"] * (os.geteuid() == 0)):
            options.add_argument(flag)
        super().__init__(service=Service(shutil.which("chromedriver")), options=options)

    def emulate(self, width, height, scheme):
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 500})
        self.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": scheme}]})

    def each(self, selector, expression="e.textContent"):
        return self.execute_script(f"return [...document.querySelectorAll(arguments[0])].map(e => {expression})", selector)


if __name__ == "__main__":
    with Browser() as browser:
        browser.emulate(1400, 760, "dark")
        browser.get(sys.argv[1])
        browser.save_screenshot(sys.argv[2])
