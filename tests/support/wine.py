"""The Wine prefix of the Windows build's tests. As a program, it starts or stops its server."""

import os
import subprocess
import sys

from support.harness import BUILD, WINE_ENVIRONMENT

DRIVE_C = BUILD / "wine/drive_c"


def wine(*arguments, program="wine"):
    return subprocess.run([program, *map(str, arguments)], env=os.environ | WINE_ENVIRONMENT, capture_output=True, timeout=60)


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


def start():
    """The first program makes the prefix. Wine's own processes would hold open any pipe that they inherit."""
    (BUILD / "wine").mkdir(exist_ok=True)
    log = open(BUILD / "wine.log", "w")
    for command in (["wineserver", "--persistent=300"], ["wine", "cmd", "/c", "exit"]):
        status = subprocess.call(command, env=os.environ | WINE_ENVIRONMENT, stdout=log, stderr=log)
    assert status == 0 and (DRIVE_C / "windows/system32").is_dir()


def stop():
    wine("--kill", program="wineserver")  # which fails if it has already ended
    assert wine("--wait", program="wineserver").returncode == 0


if __name__ == "__main__":
    {"start": start, "stop": stop}[sys.argv[1]]()
