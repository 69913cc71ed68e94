"""Our declarations match NVIDIA's nvml.h, and its stub library is handled."""

import re
import subprocess

from support.harness import DEPS, REPOSITORY, Exporter, TestCase, main

HEADER = next(DEPS.glob("nvml/targets/*/include/nvml.h"), DEPS / "nvml/nvml.h")
# Our struct, theirs, and their fields in the order of ours.
STRUCTS = {
    "PciInfo": "nvmlPciInfo_t busIdLegacy domain bus device pciDeviceId pciSubSystemId busId",
    "Memory": "nvmlMemory_t total free used",
    "MemoryV2": "nvmlMemory_v2_t version total reserved free used",
    "Utilization": "nvmlUtilization_t gpu memory",
    "TemperatureV1": "nvmlTemperature_v1_t version sensorType temperature",
    "MarginV1": "nvmlMarginTemperature_v1_t version marginTemperature",
    "FanSpeedV1": "nvmlFanSpeedInfo_v1_t version fan speed",
    "ViolationTime": "nvmlViolationTime_t referenceTime violationTime",
    "Sample": "nvmlSample_t timeStamp sampleValue",
    "FieldValue": "nvmlFieldValue_t fieldId scopeId timestamp latencyUsec valueType nvmlReturn value",
    "GpuInstanceInfo": "nvmlGpuInstanceInfo_t device id profileId placement.start placement.size",
    "EventData": "nvmlEventData_t device eventType eventData gpuInstanceId computeInstanceId",
    "ProcessInfo": "nvmlProcessInfo_v2_t pid usedGpuMemory gpuInstanceId computeInstanceId",
    "ProcessSample": "nvmlProcessUtilizationSample_t pid timeStamp smUtil memUtil encUtil decUtil",
    "FabricV1": "nvmlGpuFabricInfo_t clusterUuid status cliqueId state",
    "Fabric": "nvmlGpuFabricInfo_v3_t version clusterUuid status cliqueId state healthMask healthSummary",
    "SramErrors": "nvmlEccSramErrorStatus_v1_t version aggregateUncParity bThresholdExceeded",
    "Repairs": "nvmlRepairStatus_v1_t version bChannelRepairPending bTpcRepairPending",
    "SpareRows": "nvmlRowRemapperHistogramValues_t max high partial low none",
    "Platform": "nvmlPlatformInfo_v2_t version ibGuid chassisSerialNumber slotNumber trayIndex hostId peerType moduleId",
    "LicenseExpiry": "nvmlGridLicenseExpiry_t year month day hour min sec status",
    "License": "nvmlGridLicensableFeature_t featureCode featureState licenseInfo productName featureEnabled licenseExpiry",
    "Licenses": "nvmlGridLicensableFeatures_t isGridLicenseSupported licensableFeaturesCount gridLicensableFeatures",
    "GpmSupport": "nvmlGpmSupport_t version isSupportedDevice",
    "GpmMetric": "nvmlGpmMetric_t metricId nvmlReturn value metricInfo",
    "GpmQuery": "nvmlGpmMetricsGet_t version numMetrics sample1 sample2 metrics",
}
# Our enumeration, their prefix, and their names in the order of ours.
ENUMERATIONS = {
    "Status": "NVML_ SUCCESS ERROR_UNINITIALIZED ERROR_INVALID_ARGUMENT ERROR_NOT_SUPPORTED ERROR_NO_PERMISSION "
              "ERROR_NOT_FOUND ERROR_INSUFFICIENT_SIZE ERROR_INSUFFICIENT_POWER ERROR_DRIVER_NOT_LOADED ERROR_TIMEOUT "
              "ERROR_IRQ_ISSUE ERROR_LIBRARY_NOT_FOUND ERROR_FUNCTION_NOT_FOUND ERROR_CORRUPTED_INFOROM "
              "ERROR_GPU_IS_LOST ERROR_RESET_REQUIRED "
              "ERROR_OPERATING_SYSTEM ERROR_LIB_RM_VERSION_MISMATCH ERROR_NO_DATA ERROR_ARGUMENT_VERSION_MISMATCH "
              "ERROR_DEPRECATED ERROR_GPU_NOT_FOUND ERROR_UNKNOWN",
    "ValueType": "NVML_VALUE_TYPE_ DOUBLE UNSIGNED_INT UNSIGNED_LONG UNSIGNED_LONG_LONG SIGNED_LONG_LONG SIGNED_INT UNSIGNED_SHORT",
    "ClockType": "NVML_CLOCK_ GRAPHICS MEM VIDEO",
    "Threshold": "NVML_TEMPERATURE_THRESHOLD_ SHUTDOWN SLOWDOWN MEM_MAX",
    "SampleType": "NVML_ GPU_UTILIZATION_SAMPLES",
    "PerfPolicy": "NVML_PERF_POLICY_ POWER THERMAL",
    "EccType": "NVML_MEMORY_ERROR_TYPE_ CORRECTED UNCORRECTED",
    "EccSpan": "NVML_ VOLATILE_ECC AGGREGATE_ECC",
    "RetirementCause": "NVML_PAGE_RETIREMENT_CAUSE_ MULTIPLE_SINGLE_BIT_ECC_ERRORS DOUBLE_BIT_ECC_ERROR",
    "PcieDirection": "NVML_PCIE_UTIL_ TX_BYTES RX_BYTES",
    "LinkError": "NVML_NVLINK_ERROR_DL_ REPLAY RECOVERY CRC_FLIT CRC_DATA",
    "FieldId": "NVML_FI_DEV_ ECC_CURRENT ECC_PENDING PERF_POLICY_POWER PERF_POLICY_SYNC_BOOST MEMORY_TEMP "
               "NVLINK_LINK_COUNT PCIE_REPLAY_ROLLOVER_COUNTER NVLINK_THROUGHPUT_DATA_TX NVLINK_THROUGHPUT_DATA_RX "
               "REMAPPED_COR REMAPPED_UNC REMAPPED_PENDING REMAPPED_FAILURE NVLINK_GET_SPEED NVLINK_GET_STATE "
               "PCIE_L0_TO_RECOVERY_COUNTER C2C_LINK_COUNT C2C_LINK_GET_STATUS C2C_LINK_GET_MAX_BW "
               "PCIE_COUNT_CORRECTABLE_ERRORS PCIE_COUNT_NON_FATAL_ERROR PCIE_COUNT_FATAL_ERROR POWER_AVERAGE "
               "POWER_INSTANT POWER_MAX_LIMIT POWER_DEFAULT_LIMIT POWER_CURRENT_LIMIT ENERGY NVLINK_COUNT_XMIT_BYTES "
               "NVLINK_COUNT_RCV_BYTES NVLINK_COUNT_MALFORMED_PACKET_ERRORS NVLINK_COUNT_BUFFER_OVERRUN_ERRORS "
               "NVLINK_COUNT_RCV_ERRORS NVLINK_COUNT_RCV_REMOTE_ERRORS NVLINK_COUNT_LOCAL_LINK_INTEGRITY_ERRORS "
               "NVLINK_COUNT_XMIT_DISCARDS NVLINK_COUNT_LINK_RECOVERY_FAILED_EVENTS NVLINK_COUNT_LINK_RECOVERY_EVENTS "
               "NVLINK_COUNT_EFFECTIVE_ERRORS NVLINK_COUNT_EFFECTIVE_BER NVLINK_COUNT_SYMBOL_ERRORS "
               "NVLINK_COUNT_SYMBOL_BER GET_GPU_RECOVERY_ACTION C2C_LINK_ERROR_INTR C2C_LINK_ERROR_REPLAY "
               "C2C_LINK_ERROR_REPLAY_B2B CLOCKS_EVENT_REASON_SW_THERM_SLOWDOWN CLOCKS_EVENT_REASON_HW_THERM_SLOWDOWN "
               "CLOCKS_EVENT_REASON_HW_POWER_BRAKE_SLOWDOWN",
    "GpmId": "NVML_GPM_METRIC_ GRAPHICS_UTIL SM_UTIL SM_OCCUPANCY ANY_TENSOR_UTIL DRAM_BW_UTIL FP64_UTIL FP32_UTIL "
             "FP16_UTIL PCIE_TX_PER_SEC PCIE_RX_PER_SEC C2C_TOTAL_TX_PER_SEC C2C_TOTAL_RX_PER_SEC",
}
CONSTANTS = {
    "reason_bit::application_clocks": "nvmlClocksEventReasonApplicationsClocksSetting",
    "reason_bit::power_cap": "nvmlClocksEventReasonSwPowerCap",
    "reason_bit::hardware_slowdown": "nvmlClocksThrottleReasonHwSlowdown",
    "reason_bit::sync_boost": "nvmlClocksEventReasonSyncBoost",
    "reason_bit::software_thermal": "nvmlClocksEventReasonSwThermalSlowdown",
    "reason_bit::hardware_thermal": "nvmlClocksThrottleReasonHwThermalSlowdown",
    "reason_bit::power_brake": "nvmlClocksThrottleReasonHwPowerBrakeSlowdown",
    "reason_bit::display_clocks": "nvmlClocksEventReasonDisplayClockSetting",
    "xid_event": "nvmlEventTypeXidCriticalError", "usual_links": "NVML_NVLINK_MAX_LINKS",
    "versioned<MemoryV2>(2)": "nvmlMemory_v2", "versioned<TemperatureV1>(1)": "nvmlTemperature_v1",
    "versioned<MarginV1>(1)": "nvmlMarginTemperature_v1", "versioned<FanSpeedV1>(1)": "nvmlFanSpeedInfo_v1",
    "versioned<Fabric>(3)": "nvmlGpuFabricInfo_v3", "fabric_v2": "nvmlGpuFabricInfo_v2",
    "versioned<SramErrors>(1)": "nvmlEccSramErrorStatus_v1", "versioned<Repairs>(1)": "nvmlRepairStatus_v1",
    "versioned<Platform>(2)": "nvmlPlatformInfo_v2",
    "power_scope::module": "NVML_POWER_SCOPE_MODULE", "power_scope::memory": "NVML_POWER_SCOPE_MEMORY",
    "offsetof(ProcessInfo, gpu_instance)": "sizeof(nvmlProcessInfo_v1_t)",
}
PREAMBLE = """
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <cstddef>
#include <nvml.h>
#include "collectors/nvml/api.h"
using namespace gputally::nvml;
template <class T> constexpr auto pointee = [] {
  if constexpr (requires { sizeof(*T{}); }) return sizeof(*T{}); else return 0; }();
template <class... A, class... B> constexpr bool alike(Status (*)(A...), nvmlReturn_t (*)(B...)) {
  return ((sizeof(A) == sizeof(B) && (pointee<A> == pointee<B> || pointee<A> == 0)) && ...); }
"""


def assertions():
    abi, api = (re.sub("//.*", "", (REPOSITORY / "collectors/nvml" / name).read_text()) for name in ("abi.h", "api.h"))
    for ours, body in re.findall(r"(?m)^struct (\w+) \{([^}]*)\}", abi):
        theirs, *fields = STRUCTS[ours].split()
        yield f"sizeof({ours}) == sizeof({theirs})"
        for mine, field in zip(re.findall(r"(\w+)[,;]", re.sub("<.*>", "", body)), fields, strict=True):
            yield f"offsetof({ours}, {mine}) == offsetof({theirs}, {field})"
    for ours, body in re.findall(r"enum class (\w+) : \w+ \{([^}]*)\}", abi):
        prefix, *names = ENUMERATIONS[ours].split()
        for mine, name in zip(re.findall(r"\b[a-z]\w*", body), names, strict=True):
            yield f"int({ours}::{mine}) == {prefix}{name}"
    yield from (f"{ours} == {theirs}" for ours, theirs in CONSTANTS.items())
    for member, symbols in re.findall(r"> (\w+)\{((?:any|library).*)\};", api):
        for symbol in re.findall(r'"(\w+)"', symbols):
            yield f"alike(decltype(Api::{member}.pointer){{}}, decltype(&{symbol}){{}})"


class Abi(TestCase):
    def test_layouts_constants_and_signatures(self):
        checks = [f"static_assert({check});" for check in assertions()]
        self.assertGreater(len(checks), 220)
        result = subprocess.run(["c++", "-std=c++20", "-fsyntax-only", "-w", f"-I{HEADER.parent}", f"-I{REPOSITORY}",
                                 f"-I{REPOSITORY}/src", "-xc++", "-"], input=PREAMBLE + "\n".join(checks),
                                capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stderr[:3000])

    def test_nvidias_stub_means_no_driver(self):
        stub = HEADER.parents[1] / "lib/stubs/libnvidia-ml.so"
        with Exporter(f"--nvml.library={stub}", f"--path.sysfs={self.folder}") as exporter:
            exporter.wait_for_log("kernel driver is not loaded")
            self.assertEqual(exporter.scrape().value("gputally_source_up", source="nvml"), 0)


if __name__ == "__main__":
    main(needs_file=HEADER)
