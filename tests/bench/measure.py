"""The cost of a running program."""

import contextlib
import http.client
import os
import resource
import subprocess
import time

from support.harness import request
from support.processes import cpu_seconds

PROMETHEUS_HEADERS = {"Accept": "application/openmetrics-text;version=1.0.0,text/plain;version=0.0.4;q=0.5",
                      "Accept-Encoding": "gzip"}
PAUSE_SECONDS = 0.3  # longer than gputally shares a read


def series(program):
    lines = request(program.port, headers=PROMETHEUS_HEADERS).body.splitlines()
    return sum(not line.startswith(b"#") for line in lines)


def scrape_costs_ms(programs, scrapes):
    """All CPU used while being scraped, background work included, per scrape."""
    for program in programs:
        series(program)
    before = [cpu_seconds(program) for program in programs]
    for _ in range(scrapes):
        for program in programs:
            assert request(program.port, headers=PROMETHEUS_HEADERS).status == 200
            time.sleep(PAUSE_SECONDS / len(programs))
    return [(cpu_seconds(program) - start) / scrapes * 1e3 for program, start in zip(programs, before)]


def kept_scrape_costs_ms(targets, scrapes):
    """The same on one connection each, as Prometheus scrapes. A target is a program, its TLS context and more headers."""
    connections = [http.client.HTTPSConnection("127.0.0.1", program.port, context=tls) if tls else http.client.HTTPConnection("127.0.0.1", program.port)
                   for program, tls, _ in targets]
    for turn in range(-2, scrapes):
        if turn == 0:
            before = [cpu_seconds(program) for program, *_ in targets]
        for connection, (_, _, headers) in zip(connections, targets):
            connection.request("GET", "/metrics", headers=PROMETHEUS_HEADERS | {"X-Prometheus-Scrape-Timeout-Seconds": "10"} | headers)
            response = connection.getresponse()
            assert response.read() and response.status == 200
            time.sleep(1.05 / len(targets))  # a turn is longer than the web configuration stands unread
    return [(cpu_seconds(program) - start) / scrapes * 1e3 for (program, *_), start in zip(targets, before)]


def idle_percents(programs, seconds):
    before = [cpu_seconds(program) for program in programs]
    time.sleep(seconds)
    return [(cpu_seconds(program) - start) / seconds * 100 for program, start in zip(programs, before)]


@contextlib.contextmanager
def idle_processes(count):
    files = [os.open(os.devnull, os.O_RDONLY) for _ in range(17)]
    processes = []
    try:
        for _ in range(count):
            processes.append(subprocess.Popen(["sleep", "600"], pass_fds=files))
        yield
    finally:
        for process in processes:
            process.kill()
        for process in processes:
            process.wait()
        for file in files:
            os.close(file)


def child_cpu_ms(run_child, times=5):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    for _ in range(times):
        run_child()
    return (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before) / times * 1e3


def ms_to_first_answer(start_program, port):
    start = time.monotonic()
    with start_program():
        for _ in range(20000):
            try:
                request(port)
                return (time.monotonic() - start) * 1e3
            except ConnectionError:
                time.sleep(0.0005)
    raise TimeoutError


def ms_to_stop(program):
    start = time.monotonic()
    program.stop()
    return (time.monotonic() - start) * 1e3
