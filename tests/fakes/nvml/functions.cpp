// A stand-in for libnvidia-ml.so.1 that answers from a script.

#include <atomic>
#include <cstring>
#include <map>
#include <mutex>
#include <utility>

#include "tests/fakes/nvml/script.h"

namespace fake {

using namespace gputally::nvml;
using U64 = std::uint64_t;

namespace {

std::atomic<int> sessions = 0;

// The library cannot be unloaded, so it stays the version that this process first loaded.
bool is_outdated() {
  static const std::string loaded = ask("system", "DriverVersion").text;
  return loaded != ask("system", "DriverVersion").text;
}

// With "system.HasLock" in the script, each call holds one lock, and also asks "system.Lock".
class Entry {
 public:
  Entry() {
    if (depth++ > 0) return;
    is_outdated_ = is_outdated();
    if (ask("system", "HasLock").status != Status::success) return;
    held_ = std::unique_lock(mutex);
    ask("system", "Lock");
  }
  Entry(const Entry&) = delete;
  Entry& operator=(const Entry&) = delete;
  ~Entry() { --depth; }

  bool is_refused() const { return is_outdated_; }

 private:
  static inline std::mutex mutex;
  static inline thread_local int depth = 0;
  std::unique_lock<std::mutex> held_;
  bool is_outdated_ = false;
};

std::array<char, std::size_t{256} * 16> handles;  // 16 to a GPU: itself, then its MIG slots

Handle handle(std::size_t gpu, std::size_t slot = 0) {
  return reinterpret_cast<Handle>(&handles.at(gpu * 16 + slot));
}
std::size_t place(Handle device) {
  return static_cast<std::size_t>(reinterpret_cast<char*>(device) - handles.data());
}

void trace(const std::string& function) {
  if (ask("system", "Trace").status == Status::success) record("call:" + function);
}

template <class... Arguments>
Answer call(Handle device, std::string function, Arguments... arguments) {
  const Entry entry;
  if (sessions == 0) return {Status::uninitialized};
  if (entry.is_refused()) return {Status::version_mismatch};
  ((function += "." + std::to_string(static_cast<unsigned>(arguments))), ...);
  trace(function);
  const std::size_t slot = place(device) % 16;
  return ask(std::to_string(place(device) / 16) + (slot == 0 ? "" : "/" + std::to_string(slot - 1)),
             function);
}

template <class... Outputs>
Status give(const Answer& answer, Outputs*... outputs) {
  std::size_t next = 0;
  if (answer.status == Status::success)
    ((*outputs =
          next < answer.numbers.size() ? static_cast<Outputs>(answer.numbers[next++]) : Outputs{}),
     ...);
  return answer.status;
}

Status give_text(const Answer& answer, char* text, std::size_t room) {
  if (answer.text.size() >= room) return Status::insufficient_size;
  if (answer.status == Status::success)
    std::memcpy(text, answer.text.c_str(), answer.text.size() + 1);
  return answer.status;
}

bool is_under_mig(Handle device) {
  const Answer mode = ask(std::to_string(place(device) / 16), "MigMode");
  return !mode.numbers.empty() && mode.numbers[0] == 1;
}

// The script lists "pid bytes gpu_instance" for each.
Status give_processes(Handle device, const char* kind, unsigned* count, char* entries,
                      std::size_t stride) {
  const Answer answer = call(device, kind);
  if (answer.status != Status::success) return answer.status;
  const auto present = static_cast<unsigned>(answer.numbers.size() / 3);
  if (std::exchange(*count, present) < present) return Status::insufficient_size;
  for (std::size_t i = 0; i < present; ++i) {
    const U64* fields = &answer.numbers[3 * i];
    const ProcessInfo info{static_cast<unsigned>(fields[0]), fields[1],
                           is_under_mig(device) ? static_cast<unsigned>(fields[2]) : 0xFFFFFFFF, 0};
    std::memcpy(entries + i * stride, &info, std::min(stride, sizeof info));
  }
  return Status::success;
}

// As NVIDIA's own mock does.
bool refuses_v2() { return ask("system", "OnlyV3Lists").status == Status::success; }

std::size_t v3_stride() { return ask("system", "WideV3").status == Status::success ? 32 : 24; }

struct GpmState {
  Handle device;
  std::string function;
  double time;
};

Status take_gpm(Handle device, const std::string& function, GpmState* sample) {
  *sample = {device, function, seconds_now()};
  return call(device, "GpmSample").status;
}

}  // namespace

// clang-format off
// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses): NVML's names
#define GETTER(name, Value) Status nvmlDeviceGet##name(Handle d, Value* v) { return give(call(d, #name), v); }
#define GETTER_OF(name, Value) Status nvmlDeviceGet##name(Handle d, unsigned a, Value* v) { return give(call(d, #name, a), v); }
#define GETTER_OF_TWO(name) Status nvmlDeviceGet##name(Handle d, unsigned a, unsigned b, U64* v) { return give(call(d, #name, a, b), v); }
#define GETTER_OF_TEXT(name) Status nvmlDeviceGet##name(Handle d, char* t, unsigned n) { return give_text(call(d, #name), t, n); }
#define TWO_VALUES(name) Status nvmlDeviceGet##name(Handle d, unsigned* v, unsigned* w) { return give(call(d, #name), v, w); }
#define PROCESS_LISTS(kind) \
  Status nvmlDeviceGet##kind##RunningProcesses(Handle d, unsigned* n, char* p) { return refuses_v2() ? Status::not_supported : give_processes(d, #kind, n, p, 16); } \
  Status nvmlDeviceGet##kind##RunningProcesses_v2(Handle d, unsigned* n, char* p) { return refuses_v2() ? Status::not_supported : give_processes(d, #kind, n, p, 24); } \
  Status nvmlDeviceGet##kind##RunningProcesses_v3(Handle d, unsigned* n, char* p) { return give_processes(d, #kind, n, p, v3_stride()); }

extern "C" {
GETTER(PowerUsage, unsigned) GETTER(EnforcedPowerLimit, unsigned) GETTER(TotalEnergyConsumption, U64)
GETTER(PerformanceState, unsigned) GETTER(CurrentClocksEventReasons, U64) GETTER(CurrentClocksThrottleReasons, U64)
TWO_VALUES(DriverModel) GETTER(NumFans, unsigned) GETTER(FanSpeed, unsigned) GETTER(RetiredPagesPendingStatus, unsigned)
GETTER(CurrPcieLinkGeneration, unsigned) GETTER(MaxPcieLinkGeneration, unsigned) GETTER(CurrPcieLinkWidth, unsigned)
GETTER(MaxPcieLinkWidth, unsigned) GETTER(PcieReplayCounter, unsigned) GETTER(MaxMigDeviceCount, unsigned)
GETTER(GpuInstanceId, unsigned) GETTER(ModuleId, unsigned) GETTER(MinorNumber, unsigned) GETTER(NumaNodeId, unsigned)
GETTER(UnrepairableMemoryFlag_v1, unsigned)
GETTER_OF_TEXT(Name) GETTER_OF_TEXT(UUID) GETTER_OF_TEXT(Serial) GETTER_OF_TEXT(BoardPartNumber) GETTER_OF_TEXT(VbiosVersion) GETTER_OF_TEXT(InforomImageVersion)
GETTER_OF(ClockInfo, unsigned) GETTER_OF(MaxClockInfo, unsigned) GETTER_OF(Temperature, unsigned)
GETTER_OF(TemperatureThreshold, unsigned) GETTER_OF(FanSpeed_v2, unsigned) GETTER_OF(PcieThroughput, unsigned)
GETTER_OF_TWO(TotalEccErrors) GETTER_OF_TWO(NvLinkErrorCounter)
TWO_VALUES(EncoderUtilization) TWO_VALUES(DecoderUtilization) TWO_VALUES(JpgUtilization) TWO_VALUES(OfaUtilization) TWO_VALUES(MigMode)
PROCESS_LISTS(Compute) PROCESS_LISTS(MPSCompute) PROCESS_LISTS(Graphics)
    // clang-format on

    Status nvmlInit_v2() {
  const Entry entry;
  const Status status =
      entry.is_refused() ? Status::version_mismatch : ask("system", "Init").status;
  if (status == Status::success && sessions++ == 0) record("init");
  if (status != Status::success) record("refusal");
  return status;
}
Status nvmlShutdown() {
  if (--sessions == 0) record("shutdown");
  return Status::success;
}
Status nvmlSystemGetDriverVersion(char* text, unsigned room) {
  return give_text(ask("system", "DriverVersion"), text, room);
}
Status nvmlDeviceGetCount_v2(unsigned* count) { return give(ask("system", "Count"), count); }
Status nvmlDeviceGetHandleByIndex_v2(unsigned index, Handle* device) {
  *device = handle(index);
  return call(*device, "Address").status;
}
Status nvmlDeviceGetHandleByPciBusId_v2(const char* address, Handle* device) {
  const Answer index = ask("system", std::string("Index.") + address);
  return index.numbers.empty()
             ? index.status
             : nvmlDeviceGetHandleByIndex_v2(static_cast<unsigned>(index.numbers[0]), device);
}
Status nvmlDeviceGetPciInfo_v3(Handle device, PciInfo* pci) {
  const Answer address = call(device, "Address");  // "00000000:3F:00.0"
  if (address.status != Status::success) return address.status;
  const auto hex = [&](std::size_t at) {
    return static_cast<unsigned>(std::stoul(address.text.substr(at), nullptr, 16));
  };
  *pci = {.domain = hex(0), .bus = hex(9), .device = hex(12)};
  return give_text(address, pci->bus_id.data(), pci->bus_id.size());
}
Status nvmlDeviceGetIndex(Handle device, unsigned* index) {
  *index = static_cast<unsigned>(place(device) / 16);
  return call(device, "Address").status;
}
Status nvmlDeviceGetGspFirmwareVersion(Handle device, char* text) {
  return give_text(call(device, "GspFirmwareVersion"), text, 64);
}
// "chassis slot tray host"
Status nvmlDeviceGetPlatformInfo(Handle device, Platform* place) {
  if (place->version != 0x0200002c) return Status::argument_version_mismatch;
  U64 chassis = 0;
  const Status status =
      give(call(device, "PlatformInfo"), &chassis, &place->slot, &place->tray, &place->host);
  if (chassis > 0) std::to_string(chassis).copy(place->chassis.data(), place->chassis.size());
  return status;
}
Status nvmlDeviceValidateInforom(Handle device) { return call(device, "ValidateInforom").status; }
// "held status year month day hour minute second", for the second of two features.
Status nvmlDeviceGetGridLicensableFeatures_v4(Handle device, Licenses* all) {
  const Answer answer = call(device, "License");
  if (answer.status == Status::not_supported) return Status::success;  // with is_supported at 0
  *all = {1,
          2,
          {{{.product = {"NVIDIA RTX Virtual Workstation"}},
            {.product = {"NVIDIA Virtual Compute Server"}, .is_enabled = 1}}}};
  LicenseExpiry& end = all->features[1].expiry;
  return give(answer, &all->features[1].is_held, &end.status, &end.year, &end.month, &end.day,
              &end.hour, &end.minute, &end.second);
}
// "state status clique last_byte_of_cluster health_mask summary". "system.FabricVersion" is the
// newest.
Status nvmlDeviceGetGpuFabricInfoV(Handle device, Fabric* fabric) {
  const auto stated = ask("system", "FabricVersion").numbers;
  const U64 newest = stated.empty() ? 3 : stated[0];
  if (newest == 1) return Status::function_not_found;
  const bool is_v3 = fabric->version == 0x03000028 && newest == 3;
  if (!is_v3 && fabric->version != 0x02000024) return Status::argument_version_mismatch;
  std::uint8_t unused = 0;
  return give(call(device, "Fabric"), &fabric->state, &fabric->status, &fabric->clique,
              &fabric->cluster[15], &fabric->health_mask, is_v3 ? &fabric->summary : &unused);
}
Status nvmlDeviceGetGpuFabricInfo(Handle device, FabricV1* fabric) {
  return give(call(device, "Fabric"), &fabric->state, &fabric->status, &fabric->clique,
              &fabric->cluster[15]);
}
Status nvmlDeviceGetSramEccErrorStatus(Handle device, SramErrors* errors) {
  if (errors->version != 0x01000068) return Status::argument_version_mismatch;
  return give(call(device, "SramThreshold"), &errors->threshold_exceeded);
}
Status nvmlDeviceGetRepairStatus(Handle device, Repairs* repairs) {
  if (repairs->version != 0x0100000c) return Status::argument_version_mismatch;
  return give(call(device, "RepairStatus"), &repairs->channel, &repairs->tpc);
}
Status nvmlDeviceGetRowRemapperHistogram(Handle device, SpareRows* banks) {
  return give(call(device, "RowRemapperHistogram"), &banks->max, &banks->high, &banks->partial,
              &banks->low, &banks->none);
}
Status nvmlDeviceGetNvLinkState(Handle device, unsigned link, unsigned* state) {
  const Status status = give(call(device, "NvLinkState", link), state);
  return status == Status::not_supported && link > 0 ? Status::invalid_argument : status;
}
Status nvmlDeviceGetUtilizationRates(Handle device, Utilization* rates) {
  return give(call(device, "UtilizationRates"), &rates->gpu, &rates->memory);
}
Status nvmlDeviceGetMemoryInfo_v2(Handle device, MemoryV2* memory) {
  if (memory->version != 0x02000028) return Status::argument_version_mismatch;
  return give(call(device, "MemoryInfo_v2"), &memory->total, &memory->reserved, &memory->used);
}
Status nvmlDeviceGetMemoryInfo(Handle device, Memory* memory) {
  return give(call(device, "MemoryInfo"), &memory->total, &memory->used);
}
Status nvmlDeviceGetTemperatureV(Handle device, TemperatureV1* reading) {
  if (reading->version != 0x0100000c) return Status::argument_version_mismatch;
  return give(call(device, "Temperature", reading->sensor), &reading->celsius);
}
Status nvmlDeviceGetMarginTemperature(Handle device, MarginV1* margin) {
  return give(call(device, "MarginTemperature"), &margin->celsius);
}
Status nvmlDeviceGetFanSpeedRPM(Handle device, FanSpeedV1* speed) {
  return give(call(device, "FanSpeedRPM", speed->fan), &speed->rpm);
}
Status nvmlDeviceGetViolationStatus(Handle device, unsigned policy, ViolationTime* time) {
  return give(call(device, "ViolationStatus", policy), &time->nanoseconds);
}
Status nvmlDeviceGetRemappedRows(Handle device, unsigned* corrected, unsigned* uncorrected,
                                 unsigned* pending, unsigned* failed) {
  if (is_under_mig(device)) return Status::not_supported;
  return give(call(device, "RemappedRows"), corrected, uncorrected, pending, failed);
}
Status nvmlDeviceGetRetiredPages(Handle device, unsigned cause, unsigned* count,
                                 U64* /*addresses*/) {
  const Status status = give(call(device, "RetiredPages", cause), count);
  return *count > 0 ? Status::insufficient_size : status;
}
Status nvmlDeviceGetMigDeviceHandleByIndex(Handle device, unsigned slot, Handle* slice) {
  *slice = handle(place(device) / 16, slot + 1);
  return call(*slice, "GpuInstanceId").status == Status::success ? Status::success
                                                                 : Status::not_found;
}
Status nvmlDeviceGetGpuInstanceById(Handle device, unsigned id, GpuInstance* instance) {
  static std::map<std::pair<Handle, unsigned>, GpuInstanceInfo> instances;
  const Answer answer = call(device, "Placement", id);
  const Entry entry;
  GpuInstanceInfo& info = instances[{device, id}] = {device, id};
  *instance = reinterpret_cast<GpuInstance>(&info);
  return give(answer, &info.profile, &info.first_block, &info.blocks);
}
Status nvmlGpuInstanceGetInfo(GpuInstance instance, GpuInstanceInfo* info) {
  *info = *reinterpret_cast<GpuInstanceInfo*>(instance);
  return Status::success;
}
Status nvmlDeviceGetConfComputeMemSizeInfo() { return Status::not_supported; }
Status nvmlDeviceGetRunningProcessDetailList() { return Status::not_supported; }

// Small values come as 32 bits with rubbish above them, as a union allows.
Status nvmlDeviceGetFieldValues(Handle device, int count, FieldValue* fields) {
  const Entry entry;
  trace("FieldValues");
  for (FieldValue* field = fields; field != fields + count; ++field) {
    field->status = give(call(device, "Field", field->id, field->scope), &field->value);
    field->type = field->value >> 32U == 0 ? ValueType::u32 : ValueType::u64;
    if (field->type == ValueType::u32) field->value |= 0xBADULL << 32U;
  }
  return Status::success;
}

// The script's percentages repeat, one each 50 ms. The newest comes first. Between the two
// times of "BusyMs" they are 100, also when asked for later.
Status nvmlDeviceGetSamples(Handle device, unsigned kind, U64 cursor, ValueType* type,
                            unsigned* count, Sample* samples) {
  const Answer pattern = call(device, "Samples", kind);
  if (pattern.status != Status::success) return pattern.status;
  const auto busy = ask(std::to_string(place(device) / 16), "BusyMs").numbers;
  constexpr U64 period = 50'000;
  const unsigned room = std::min(std::exchange(*count, 0), 100U);
  *type = ValueType::u32;
  for (auto slot = static_cast<U64>(seconds_now() * 1e6) / period;
       slot * period > cursor && *count < room; --slot) {
    const U64 milliseconds = slot * period / 1000;
    const bool is_busy = busy.size() == 2 && milliseconds > busy[0] && milliseconds <= busy[1];
    samples[(*count)++] = {slot * period,
                           is_busy ? 100 : pattern.numbers[slot % pattern.numbers.size()]};
  }
  return *count == 0 ? Status::not_found : Status::success;
}

// The script lists "pid sm encoder decoder" for each.
Status nvmlDeviceGetProcessUtilization(Handle device, ProcessSample* samples, unsigned* count,
                                       U64 /*cursor*/) {
  const Answer answer = call(device, "ProcessUtilization");
  if (answer.status != Status::success) return answer.status;
  const auto present = static_cast<unsigned>(answer.numbers.size() / 4);
  if (std::exchange(*count, present) < present) return Status::insufficient_size;
  const auto now = static_cast<U64>(seconds_now() * 1e6);
  for (std::size_t i = 0; i < present; ++i) {
    const auto at = [&](std::size_t field) {
      return static_cast<unsigned>(answer.numbers[4 * i + field]);
    };
    samples[i] = {at(0), now, at(1), 0, at(2), at(3)};
  }
  return present == 0 ? Status::not_found : Status::success;
}

Status nvmlEventSetCreate(Handle** set) {
  *set = new Handle{};
  return Status::success;
}
Status nvmlEventSetFree(const Handle* set) {
  delete set;
  return Status::success;
}
Status nvmlDeviceRegisterEvents(Handle device, U64 types, Handle* set) {
  *set = device;
  return types == 8 ? call(device, "RegisterEvents").status : Status::not_supported;
}
// Each code in "system.Xids.<gpu>" is given once, even by a lost GPU.
Status nvmlEventSetWait_v2(const Handle* set, EventData* event, unsigned /*milliseconds*/) {
  const Entry entry;
  trace("EventSetWait");
  const std::size_t gpu = place(*set) / 16;
  const Answer codes = ask("system", "Xids." + std::to_string(gpu));
  const auto mark = "xid" + std::to_string(gpu);
  const std::size_t given = codes.numbers.empty() ? 0 : times_recorded(mark);
  if (given >= codes.numbers.size()) return Status::timeout;
  record(mark);
  *event = {*set, 8, codes.numbers[given]};
  return Status::success;
}

Status nvmlGpmQueryDeviceSupport(Handle device, GpmSupport* support) {
  support->is_supported = call(device, "GpmSample").status == Status::success ? 1 : 0;
  return Status::success;
}
Status nvmlGpmSampleAlloc(GpmState** sample) {
  *sample = new GpmState{};
  return Status::success;
}
Status nvmlGpmSampleFree(const GpmState* sample) {
  delete sample;
  return Status::success;
}
Status nvmlGpmSampleGet(Handle device, GpmState* sample) { return take_gpm(device, "Gpm", sample); }
Status nvmlGpmMigSampleGet(Handle device, unsigned slice, GpmState* sample) {
  return take_gpm(device, "SliceGpm." + std::to_string(slice), sample);
}
Status nvmlGpmMetricsGet(GpmQuery* query) {
  const Entry entry;
  const auto& older = *reinterpret_cast<GpmState*>(query->older);
  const auto& newer = *reinterpret_cast<GpmState*>(query->newer);
  if (query->version != 1 || newer.time <= older.time) return Status::invalid_argument;
  for (unsigned i = 0; i < query->count; ++i) {
    GpmMetric& metric = query->metrics.at(i);
    metric.status = give(call(newer.device, newer.function, metric.id), &metric.value);
  }
  return Status::success;
}
}
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)

}  // namespace fake
