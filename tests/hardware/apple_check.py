"""Checks gputally against Apple's powermetrics, on a Mac. Only powermetrics runs as root."""

import argparse
import re
import shlex
import subprocess
import sys
import time
import urllib.request


def powermetrics_means(report):
    """Busy share, clock while busy in hertz, and watts, over all samples."""
    columns = [[float(number) for number in re.findall(pattern, report)] for pattern in (
        r"\(([\d.]+)ms elapsed\)", r"GPU HW active residency:\s*([\d.]+)%", r"GPU HW active frequency: (\d+)", r"GPU Power: (\d+) mW")]
    samples = list(zip(*columns))
    span, busy = sum(ms for ms, *_ in samples), sum(ms * share for ms, share, *_ in samples)
    hertz = sum(ms * share * mhz for ms, share, mhz, _ in samples) / busy * 1e6 if busy else 0
    return busy / span / 100, hertz, sum(ms * mw for ms, _, _, mw in samples) / span / 1e3


def our_means(before, after):
    """The same three, from two pages."""
    def series(page, name):
        return {labels: float(value) for labels, value in re.findall(rf"(?m)^{name}(\{{.*\}}) (\S+)$", page)}

    def rises(name):
        return {labels: value - series(before, name)[labels] for labels, value in series(after, name).items()}

    busy, idle, joules = (sum(rises(f"gpu_{name}_total").values()) for name in ("busy_seconds", "idle_seconds", "energy_joules"))
    residency = rises("gpu_performance_residency_seconds_total")
    cycles = sum(hertz * residency.get(state, 0) for state, hertz in series(after, "gpu_performance_state_hertz").items())
    return busy / (busy + idle), cycles / busy if busy else 0, joules / (busy + idle)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("exporter", help="the gputally binary")
    parser.add_argument("--seconds", type=int, default=30)
    options = parser.parse_args()
    subprocess.run(["sudo", "-v"], check=True)
    print(f"Measuring for {options.seconds} s. Keep the GPU at work meanwhile.")
    exporter = subprocess.Popen([options.exporter, "--web.listen-address=127.0.0.1:0"], stderr=subprocess.PIPE, text=True)
    try:
        url = next(match[0] for line in exporter.stderr if (match := re.search(r'http://[^"]+', line)))
        time.sleep(2)
        before = urllib.request.urlopen(url).read().decode()
        report = subprocess.check_output(shlex.split(f"sudo powermetrics --samplers gpu_power -i 1000 -n {options.seconds}"), text=True)
        after = urllib.request.urlopen(url).read().decode()
    finally:
        exporter.terminate()
    failures = 0
    for what, ours, theirs, floor in zip(("Busy share", "Clock while busy, Hz", "Power, W"), our_means(before, after),
                                         powermetrics_means(report), (0.03, 0, 0.02)):
        good = abs(ours - theirs) <= max(floor, 0.05 * theirs)
        failures += not good
        print(f"{what}: gputally {ours:.4g}, powermetrics {theirs:.4g}: {'ok' if good else 'FAILED'}")
    sys.exit(failures)


if __name__ == "__main__":
    main()
