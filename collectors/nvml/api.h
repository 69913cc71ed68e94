// NVML's functions, looked up by name. Any of them may be missing. Any thread.
#pragma once

#include "collectors/nvml/abi.h"
#include "host/shared_library.h"

namespace gputally::nvml {

template <class... Arguments>
struct Function {
  Status (*pointer)(Arguments...);

  explicit operator bool() const { return pointer != nullptr; }
  Status operator()(Arguments... arguments) const {
    return pointer == nullptr ? Status::function_not_found : pointer(arguments...);
  }
};

template <class... Arguments>
using Get = Function<Handle, Arguments...>;
using ListProcesses = Get<unsigned*, void*>;

struct Api {
  explicit Api(const std::string& file) : library(file) {}

  // The first of these that the library has; they take the same arguments.
  SharedLibrary::Symbol any(std::initializer_list<const char*> symbols) const {
    for (const char* symbol : symbols) {
      if (library.find(symbol) != nullptr) return library[symbol];
    }
    return {nullptr};
  }

  SharedLibrary library;

  // clang-format off
  Function<> init{any({"nvmlInit_v2", "nvmlInit"})};
  Function<> shutdown{library["nvmlShutdown"]};
  Function<char*, unsigned> driver_version{library["nvmlSystemGetDriverVersion"]};
  Function<unsigned*> count{any({"nvmlDeviceGetCount_v2", "nvmlDeviceGetCount"})};
  Function<unsigned, Handle*> by_index{any({"nvmlDeviceGetHandleByIndex_v2", "nvmlDeviceGetHandleByIndex"})};
  Function<const char*, Handle*> by_address{library["nvmlDeviceGetHandleByPciBusId_v2"]};

  Get<PciInfo*> pci_info{any({"nvmlDeviceGetPciInfo_v3", "nvmlDeviceGetPciInfo_v2", "nvmlDeviceGetPciInfo"})};
  Get<char*, unsigned> name{library["nvmlDeviceGetName"]};
  Get<char*, unsigned> uuid{library["nvmlDeviceGetUUID"]};
  Get<unsigned*, unsigned*> driver_model{library["nvmlDeviceGetDriverModel"]};
  Get<unsigned*> index{library["nvmlDeviceGetIndex"]};
  Get<char*, unsigned> serial{library["nvmlDeviceGetSerial"]};
  Get<char*, unsigned> part_number{library["nvmlDeviceGetBoardPartNumber"]};
  Get<char*, unsigned> vbios_version{library["nvmlDeviceGetVbiosVersion"]};
  Get<char*, unsigned> inforom_version{library["nvmlDeviceGetInforomImageVersion"]};
  Get<char*> gsp_version{library["nvmlDeviceGetGspFirmwareVersion"]};
  Get<unsigned*> module_id{library["nvmlDeviceGetModuleId"]};
  Get<unsigned*> minor_number{library["nvmlDeviceGetMinorNumber"]};
  Get<unsigned*> numa_node{library["nvmlDeviceGetNumaNodeId"]};
  Get<Platform*> platform{library["nvmlDeviceGetPlatformInfo"]};
  Get<> validate_inforom{library["nvmlDeviceValidateInforom"]};
  Get<Licenses*> licenses{library["nvmlDeviceGetGridLicensableFeatures_v4"]};

  Get<Utilization*> utilization{library["nvmlDeviceGetUtilizationRates"]};
  Get<unsigned*, unsigned*> encoder{library["nvmlDeviceGetEncoderUtilization"]};
  Get<unsigned*, unsigned*> decoder{library["nvmlDeviceGetDecoderUtilization"]};
  Get<unsigned*, unsigned*> jpeg{library["nvmlDeviceGetJpgUtilization"]};
  Get<unsigned*, unsigned*> optical_flow{library["nvmlDeviceGetOfaUtilization"]};
  Get<SampleType, std::uint64_t, ValueType*, unsigned*, Sample*> samples{library["nvmlDeviceGetSamples"]};
  Get<int, FieldValue*> fields{library["nvmlDeviceGetFieldValues"]};
  Get<MemoryV2*> memory_v2{library["nvmlDeviceGetMemoryInfo_v2"]};
  Get<Memory*> memory{library["nvmlDeviceGetMemoryInfo"]};
  Get<unsigned*> milliwatts{library["nvmlDeviceGetPowerUsage"]};
  Get<unsigned*> power_limit{any({"nvmlDeviceGetEnforcedPowerLimit", "nvmlDeviceGetPowerManagementLimit"})};
  Get<std::uint64_t*> millijoules{library["nvmlDeviceGetTotalEnergyConsumption"]};
  Get<ClockType, unsigned*> clock{library["nvmlDeviceGetClockInfo"]};
  Get<ClockType, unsigned*> max_clock{library["nvmlDeviceGetMaxClockInfo"]};
  Get<unsigned*> performance_state{library["nvmlDeviceGetPerformanceState"]};
  Get<std::uint64_t*> clock_reasons{any({"nvmlDeviceGetCurrentClocksEventReasons", "nvmlDeviceGetCurrentClocksThrottleReasons"})};
  Get<PerfPolicy, ViolationTime*> violation{library["nvmlDeviceGetViolationStatus"]};
  Get<TemperatureV1*> temperature_v1{library["nvmlDeviceGetTemperatureV"]};
  Get<unsigned, unsigned*> temperature{library["nvmlDeviceGetTemperature"]};
  Get<Threshold, unsigned*> threshold{library["nvmlDeviceGetTemperatureThreshold"]};
  Get<MarginV1*> margin{library["nvmlDeviceGetMarginTemperature"]};
  Get<unsigned*> fan_count{library["nvmlDeviceGetNumFans"]};
  Get<unsigned, unsigned*> fan_percent{library["nvmlDeviceGetFanSpeed_v2"]};
  Get<unsigned*> first_fan_percent{library["nvmlDeviceGetFanSpeed"]};
  Get<FanSpeedV1*> fan_rpm{library["nvmlDeviceGetFanSpeedRPM"]};

  Get<EccType, EccSpan, std::uint64_t*> ecc_errors{library["nvmlDeviceGetTotalEccErrors"]};
  Get<unsigned*, unsigned*, unsigned*, unsigned*> remapped_rows{library["nvmlDeviceGetRemappedRows"]};
  Get<RetirementCause, unsigned*, std::uint64_t*> retired_pages{library["nvmlDeviceGetRetiredPages"]};
  Get<unsigned*> retirement_pending{library["nvmlDeviceGetRetiredPagesPendingStatus"]};
  Get<SramErrors*> sram_errors{library["nvmlDeviceGetSramEccErrorStatus"]};
  Get<Repairs*> repairs{library["nvmlDeviceGetRepairStatus"]};
  Get<unsigned*> unrepairable{library["nvmlDeviceGetUnrepairableMemoryFlag_v1"]};
  Get<SpareRows*> spare_rows{library["nvmlDeviceGetRowRemapperHistogram"]};
  Function<EventSet*> create_events{library["nvmlEventSetCreate"]};
  Function<EventSet> free_events{library["nvmlEventSetFree"]};
  Get<std::uint64_t, EventSet> register_events{library["nvmlDeviceRegisterEvents"]};
  Function<EventSet, EventData*, unsigned> wait_for_event{any({"nvmlEventSetWait_v2", "nvmlEventSetWait"})};

  Get<unsigned*> link_generation{library["nvmlDeviceGetCurrPcieLinkGeneration"]};
  Get<unsigned*> max_link_generation{library["nvmlDeviceGetMaxPcieLinkGeneration"]};
  Get<unsigned*> link_width{library["nvmlDeviceGetCurrPcieLinkWidth"]};
  Get<unsigned*> max_link_width{library["nvmlDeviceGetMaxPcieLinkWidth"]};
  Get<unsigned*> pcie_replays{library["nvmlDeviceGetPcieReplayCounter"]};
  Get<PcieDirection, unsigned*> pcie_throughput{library["nvmlDeviceGetPcieThroughput"]};
  Get<unsigned, unsigned*> nvlink_state{library["nvmlDeviceGetNvLinkState"]};
  Get<unsigned, LinkError, std::uint64_t*> nvlink_errors{library["nvmlDeviceGetNvLinkErrorCounter"]};
  Get<Fabric*> fabric{library["nvmlDeviceGetGpuFabricInfoV"]};
  Get<FabricV1*> fabric_v1{library["nvmlDeviceGetGpuFabricInfo"]};

  Get<GpmSupport*> gpm_support{library["nvmlGpmQueryDeviceSupport"]};
  Function<GpmSample*> gpm_allocate{library["nvmlGpmSampleAlloc"]};
  Function<GpmSample> gpm_free{library["nvmlGpmSampleFree"]};
  Get<GpmSample> gpm_sample{library["nvmlGpmSampleGet"]};
  Get<unsigned, GpmSample> gpm_slice_sample{library["nvmlGpmMigSampleGet"]};
  Function<GpmQuery*> gpm_metrics{library["nvmlGpmMetricsGet"]};

  Get<unsigned*, unsigned*> mig_mode{library["nvmlDeviceGetMigMode"]};
  Get<unsigned*> mig_slots{library["nvmlDeviceGetMaxMigDeviceCount"]};
  Get<unsigned, Handle*> mig_by_index{library["nvmlDeviceGetMigDeviceHandleByIndex"]};
  Get<unsigned*> gpu_instance{library["nvmlDeviceGetGpuInstanceId"]};
  Get<unsigned, GpuInstance*> gpu_instance_by_id{library["nvmlDeviceGetGpuInstanceById"]};
  Function<GpuInstance, GpuInstanceInfo*> gpu_instance_info{library["nvmlGpuInstanceGetInfo"]};

  // Compute, MPS and graphics. Version 2 comes first: some drivers changed the size of version 3.
  std::array<ListProcesses, 3> processes_v2{{{library["nvmlDeviceGetComputeRunningProcesses_v2"]},
                                             {library["nvmlDeviceGetMPSComputeRunningProcesses_v2"]},
                                             {library["nvmlDeviceGetGraphicsRunningProcesses_v2"]}}};
  std::array<ListProcesses, 3> processes_v3{{{library["nvmlDeviceGetComputeRunningProcesses_v3"]},
                                             {library["nvmlDeviceGetMPSComputeRunningProcesses_v3"]},
                                             {library["nvmlDeviceGetGraphicsRunningProcesses_v3"]}}};
  std::array<ListProcesses, 3> processes_v1{{{library["nvmlDeviceGetComputeRunningProcesses"]},
                                             {library["nvmlDeviceGetMPSComputeRunningProcesses"]},
                                             {library["nvmlDeviceGetGraphicsRunningProcesses"]}}};
  // True of drivers 535.43 to 535.86 alone.
  bool has_wide_v3 = library.find("nvmlDeviceGetConfComputeMemSizeInfo") != nullptr &&
                     library.find("nvmlDeviceGetRunningProcessDetailList") == nullptr;
  Get<ProcessSample*, unsigned*, std::uint64_t> process_samples{library["nvmlDeviceGetProcessUtilization"]};
  // clang-format on
};

}  // namespace gputally::nvml
