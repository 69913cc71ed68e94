"""The alerts and recording rules, through `promtool test rules`."""

import json
import re
import subprocess

import yaml

from support.harness import REPOSITORY, TestCase, main, names_listed_by

FOLDER = REPOSITORY / "config/prometheus"
GIB = 2 ** 30
UNCORRECTABLE = 'gpu_memory_errors_total severity="uncorrectable"'
CORE = 'gpu_temperature_celsius sensor="core"'
HOLDER, WORKER = 'gpu_process_memory_used_bytes pool="vram",process="a"', 'gpu_process_busy_seconds_total engine="compute",process='
USED, SIZE = (f'gpu_memory_{what}_bytes pool="vram"' for what in ("used", "size"))
BUSY = "gpu_busy_seconds_total"


def steady(value):
    return f"{value}x180"


def rising(per_minute):
    return f"0+{per_minute}x180"


def becomes(before, after, minutes_ago=30):
    return f"{before}x{179 - minutes_ago} {after}x{minutes_ago}"


def throttled(reason, share):
    return {f'gpu_throttled_seconds_total reason="{reason}"': rising(60 * share)}


def held(busy, since=0, info=steady(1)):
    start, pod = f"_x{since} " if since else "", ' workload_pod="a"'
    return {"gpu_allocated_seconds_total" + pod: start + rising(60), "gpu_allocation_busy_seconds_total" + pod: start + rising(60 * busy),
            'gpu_allocation_info scheduler="kubernetes",' + pod: info}


def problem(reason, values=steady(1)):
    return {f'gpu_health_problem_info reason="{reason}"': values}


REASONS = {
    "GpuWasReset": "was_reset",
    "GpuNeedsRecovery": "recovery_reset recovery_reboot recovery_other needs_reset needs_reboot",
    "GpuFatalXid": "xid_reset xid_reboot xid_service switch_failed",
    "GpuOtherXid": "xid_suspect xid_program xid_notice switch_fault",
    "GpuHot": "hot overheated",
    "GpuFanStopped": "fan_stopped",
    "GpuThermalThrottling": "thermal_throttling",
    "GpuPowerBrake": "power_brake",
    "GpuUncorrectableMemoryError": "memory_uncorrectable",
    "GpuCorrectableMemoryErrors": "memory_correctable",
    "GpuRowRemapFailed": "memory_unrepairable",
    "GpuMemoryRepairPending": "repair_pending",
    "GpuPcieLinkDegraded": "pcie_narrow",
    "GpuPcieErrors": "pcie_errors",
    "GpuLinkDown": "link_down",
    "GpuLinkErrors": "link_errors",
    "GpuFabricDown": "fabric_down",
    "GpuNeedsAttention": "fabric_degraded inforom_corrupt memory_worn",
    "GpuJobHung": "hang",
}

# For each alert, three hours of series with which it fires at their end, and others with which it does not.
CASES = {
    "GputallyDown": ([{"up": becomes(1, 0)}], [{"up": becomes(1, 0, 1)}]),
    "GputallySourceDown": ([{"gputally_source_up": steady(0)}], [{"gputally_source_up": becomes(1, 0, 2)}]),
    "GputallyAccessDenied": ([{'gputally_missing_info cause="denied"': steady(1)}], [{'gputally_missing_info cause="failed"': steady(1)}]),
    "GpuLost": ([{"gpu_up": becomes(1, 0, 2)}], [{"gpu_up": becomes(1, 0, 0)}]),
    "GpuMissing": ([{"gpu_up": "1x100", "gputally_build_info": steady(1)}],
                   [{"gpu_up": "1x100"}, {"gpu_up": steady(1), "gputally_build_info": steady(1)}]),
    "GpuPowerCapped": ([throttled("power", 1)], [throttled("power", 0.5)]),
    "GpuMemoryNearlyFull": ([{USED: steady(79 * GIB), SIZE: steady(80 * GIB)}],
                            [{USED: steady(70 * GIB), SIZE: steady(80 * GIB)}, {USED: steady(GIB), SIZE: steady(GIB)}]),
    "GpuMemoryHeldWhileIdle": ([{HOLDER: steady(8 * GIB), BUSY: steady(5)}, {HOLDER: steady(8 * GIB), BUSY: rising(50), WORKER + '"b"': rising(50)}],
                               [{HOLDER: steady(8 * GIB), WORKER + '"a"': rising(1)}, {HOLDER: steady(8 * GIB)},
                                {HOLDER: steady(8 * GIB), BUSY: rising(50)},
                                {HOLDER: steady(8 * GIB), BUSY: rising(50), WORKER + '"b"': rising(1), 'gputally_missing_info cause="ambiguous"': steady(1)}]),
    "GpuHeldWhileIdle": ([held(0)], [held(0.1), held(0, since=150), held(0, info="1x170 stale"), held(0) | {"gpu_up": becomes(0, 1)},
                                     held(0) | {'gpu_engine_busy_seconds_total engine="encode"': rising(30)}]),
}
CASES["GpuMissing"][0].append(problem("missing"))
for alert, reasons in REASONS.items():
    CASES[alert] = ([problem(reason) for reason in reasons.split()], [problem("lost"), problem(reasons.split()[0], "1x170 stale")])
CASES["GpuLinkDown"][0].append({'gpu_link_up link="0"': becomes(1, 0)})
CASES["GpuLinkDown"][1].append({'gpu_link_up link="0"': steady(0)})

# A series of ours with its values, and what dcgm-exporter would say.
DCGM = {
    "DEV_GPU_UTIL": ("gpu_utilization_ratio", steady(0.5), 50),
    "DEV_MEM_COPY_UTIL": ("gpu_memory_busy_seconds_total", rising(15), 25),
    "DEV_ENC_UTIL": ('gpu_engine_busy_seconds_total engine="encode"', rising(30), 50),
    "DEV_DEC_UTIL": ('gpu_engine_busy_seconds_total engine="decode"', rising(45), 75),
    "DEV_FB_USED": (USED, steady(3 * GIB), 3072),
    "DEV_FB_TOTAL": (SIZE, steady(8 * GIB), 8192),
    "DEV_FB_FREE": ('gpu_memory_reserved_bytes pool="vram"', steady(GIB), 4096),
    "DEV_FB_RESERVED": ('gpu_memory_reserved_bytes pool="vram"', steady(GIB), 1024),
    "DEV_POWER_MGMT_LIMIT": ("gpu_power_limit_watts", steady(600), 600),
    "DEV_POWER_MGMT_LIMIT_MAX": ("gpu_power_max_limit_watts", steady(700), 700),
    "DEV_MAX_SM_CLOCK": ('gpu_clock_max_hertz domain="core"', steady(2000000000), 2000),
    "DEV_MAX_MEM_CLOCK": ('gpu_clock_max_hertz domain="memory"', steady(3000000000), 3000),
    "DEV_XID_ERRORS": ("gpu_xid_last_code", steady(79), 79),
    "DEV_VGPU_LICENSE_STATUS": ('gpu_license_held product="a"', steady(1), 1),
    "DEV_NVLINK_BANDWIDTH_TOTAL": ("gpu_up", steady(1), 3),
    "PROF_NVLINK_TX_BYTES": ('gpu_link_transmitted_bytes_total link="0"', rising(60 * 1024000), 1024000),
    "PROF_NVLINK_RX_BYTES": ('gpu_link_received_bytes_total link="0"', rising(60 * 2048000), 2048000),
    **{f"PROF_PIPE_FP{bits}_ACTIVE": (f'gpu_pipe_active_seconds_total pipe="fp{bits}"', rising(60 * bits / 128), bits / 128) for bits in (16, 32, 64)},
    "DEV_GPU_TEMP": (CORE, steady(55), 55),
    "DEV_MEMORY_TEMP": ('gpu_temperature_celsius sensor="memory"', steady(61), 61),
    "DEV_POWER_USAGE": ("gpu_power_watts", steady(300.5), 300.5),
    "DEV_TOTAL_ENERGY_CONSUMPTION": ("gpu_energy_joules_total", steady(12), 12000),
    "DEV_SM_CLOCK": ('gpu_clock_hertz domain="core"', steady(1980000000), 1980),
    "DEV_MEM_CLOCK": ('gpu_clock_hertz domain="memory"', steady(2619000000), 2619),
    "DEV_PCIE_REPLAY_COUNTER": ("gpu_pcie_replays_total", steady(9), 9),
    "DEV_ECC_SBE_VOL_TOTAL": ('gpu_memory_errors_total severity="correctable"', steady(7), 7),
    "DEV_ECC_DBE_VOL_TOTAL": (UNCORRECTABLE, steady(2), 2),
    "DEV_CORRECTABLE_REMAPPED_ROWS": ('gpu_memory_remapped_rows_total severity="correctable"', steady(3), 3),
    "DEV_UNCORRECTABLE_REMAPPED_ROWS": ('gpu_memory_remapped_rows_total severity="uncorrectable"', steady(4), 4),
    "DEV_ROW_REMAP_FAILURE": ("gpu_memory_row_remap_failed", steady(1), 1),
    "PROF_GR_ENGINE_ACTIVE": (BUSY, rising(30), 0.5),
    "PROF_SM_ACTIVE": ("gpu_sm_active_seconds_total", rising(15), 0.25),
    "PROF_SM_OCCUPANCY": ("gpu_sm_occupancy_seconds_total", rising(7.5), 0.125),
    "PROF_PIPE_TENSOR_ACTIVE": ('gpu_pipe_active_seconds_total pipe="tensor"', rising(45), 0.75),
    "PROF_DRAM_ACTIVE": ("gpu_dram_active_seconds_total", rising(60), 1),
    "PROF_PCIE_TX_BYTES": ("gpu_pcie_transmitted_bytes_total", rising(600), 10),
    "PROF_PCIE_RX_BYTES": ("gpu_pcie_received_bytes_total", rising(1200), 20),
}


def rules(file):
    return [rule for group in yaml.safe_load((FOLDER / file).read_text())["groups"] for rule in group["rules"]]


def promtool_case(series, expected):
    inputs = [{"series": '%s{job="gputally",instance="host:10478",gpu="0000:17:00.0",%s}' % key.partition(" ")[::2], "values": values}
              for key, values in series.items()]
    checks = [{"expr": query, "eval_time": "180m", "exp_samples": samples} for query, samples in expected.items()]
    return {"interval": "1m", "input_series": inputs, "promql_expr_test": checks}


class Rules(TestCase):
    def promtool(self, *arguments):
        result = subprocess.run(["promtool", *arguments], capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def run_cases(self, under_test, cases):
        (self.folder / "rules.json").write_text(json.dumps({"groups": [{"name": "test", "rules": under_test}]}))
        (self.folder / "cases.json").write_text(json.dumps({"rule_files": ["rules.json"], "tests": cases}))
        self.promtool("test", "rules", self.folder / "cases.json")

    def test_the_configuration_is_valid(self):
        self.promtool("check", "config", FOLDER / "prometheus.yml")

    def test_each_alert_fires_and_stays_quiet(self):
        self.assertEqual({rule["alert"] for rule in rules("alerts.yml") if rule["annotations"]["description"]}, set(CASES))
        for rule in rules("alerts.yml"):
            firing, quiet = CASES[rule["alert"]]
            with self.subTest(rule["alert"]):
                self.run_cases([rule], [promtool_case(series, {'count(ALERTS{alertstate="firing"})': samples})
                                        for cases, samples in ((firing, [{"labels": "{}", "value": 1}]), (quiet, [])) for series in cases])

    def test_every_rule_of_health_has_an_alert(self):
        reasons = names_listed_by("health-rules")
        self.assertEqual(reasons, {"lost", "power_management", "missing", *" ".join(REASONS.values()).split()})

    def test_dcgm_names_units_and_labels(self):
        self.assertEqual({rule["record"] for rule in rules("dcgm-names.yml")[3:]}, {f"DCGM_FI_{name}" for name in DCGM})
        series = {key: values for key, values, _ in DCGM.values()}
        series['gpu_info vendor="nvidia",model="H100",uuid="GPU-1",index="6",driver="nvidia",driver_version="590",kind="gpu"'] = steady(1)
        labels = '{job="gputally",instance="host:10478",address="0000:17:00.0",gpu="6",UUID="GPU-1",modelName="H100",Hostname="host",'
        labels += 'hostname="host",device="nvidia6",pci_bus_id="00000000:17:00.0",DCGM_FI_DRIVER_VERSION="590"}'
        self.run_cases(rules("dcgm-names.yml"), [promtool_case(series, {
            f"DCGM_FI_{name}": [{"labels": f"DCGM_FI_{name}{labels}", "value": value}] for name, (_, _, value) in DCGM.items()})])

    def test_the_fleets_totals(self):
        series = {"gpu_up": steady(1), BUSY: rising(30), "gpu_energy_joules_total": rising(600), USED: steady(7), WORKER + '"a"': rising(15),
                  "gpu_process_estimated_energy_joules_total": rising(300)}
        totals = dict(zip((rule["record"] for rule in rules("fleet.yml")), (1, 1, 0.5, 10, 7, 0.25, 5), strict=True))
        self.run_cases(rules("fleet.yml"), [promtool_case(series, {
            f"sum({name})": [{"labels": "{}", "value": value}] for name, value in totals.items()})])

    def test_every_family_in_a_rule_exists(self):
        known = names_listed_by("metrics")
        named = {name for file in FOLDER.glob("*.yml") for name in re.findall(r"(?<![:\w])(?:gpu|gputally)_\w+", file.read_text())}
        self.assertIn("gpu_up", named)
        self.assertEqual(named - known, set())


if __name__ == "__main__":
    main(needs_program="promtool")
