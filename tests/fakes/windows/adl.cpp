// Keys: "adl.Create", "adl.Count", "adl.Adapters", and "adl<index>.<function>".

#include "tests/fakes/windows/bytes.h"

namespace fake {
namespace {

int adl_answer(int adapter, const std::string& function, void* out) {
  return fill(ask("adl" + std::to_string(adapter), function), out);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int ADL2_Main_Control_Create(void* (* /*allocate*/)(int), int /*only_present*/, void** context) {
  return fill(ask("adl", "Create"), context);
}
int ADL2_Adapter_NumberOfAdapters_Get(void* /*context*/, int* count) {
  return fill(ask("adl", "Count"), count);
}
int ADL2_Adapter_AdapterInfo_Get(void* /*context*/, void* out, int /*bytes*/) {
  return fill(ask("adl", "Adapters"), out);
}
int ADL2_New_QueryPMLogData_Get(void* /*context*/, int adapter, void* out) {
  return adl_answer(adapter, "PMLog", out);
}
int ADL2_OverdriveN_PerformanceStatus_Get(void* /*context*/, int adapter, void* out) {
  return adl_answer(adapter, "StatusN", out);
}
int ADL2_OverdriveN_Temperature_Get(void* /*context*/, int adapter, int kind, void* out) {
  return adl_answer(adapter, "TemperatureN." + std::to_string(kind), out);
}
int ADL2_Overdrive6_CurrentPower_Get(void* /*context*/, int adapter, int kind, void* out) {
  return adl_answer(adapter, "Power6." + std::to_string(kind), out);
}
int ADL2_Overdrive5_CurrentActivity_Get(void* /*context*/, int adapter, void* out) {
  return adl_answer(adapter, "Activity5", out);
}
int ADL2_Overdrive5_Temperature_Get(void* /*context*/, int adapter, int /*controller*/, void* out) {
  return adl_answer(adapter, "Temperature5", out);
}
int ADL2_Overdrive5_FanSpeed_Get(void* /*context*/, int adapter, int /*controller*/, void* out) {
  return adl_answer(adapter, "Fan5." + std::to_string(load<int>(out, 4)), out);
}
}
// NOLINTEND(readability-identifier-naming)

}  // namespace fake
