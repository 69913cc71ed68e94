#include "tests/collectors/ioreport/mac.h"
#include "tests/fakes/processes.h"

namespace gputally::test {
namespace {

using fake::dictionary_of;
using namespace std::string_literals;

fake::Service user_client(const char* creator, const std::vector<std::int64_t>& nanoseconds) {
  fake::Plain usage = fake::array_of({});
  for (const auto time : nanoseconds)
    usage.items.push_back(dictionary_of({{"API", "Metal"}, {"accumulatedGPUTime", time}}));
  return {"AGXDeviceUserClient",
          "",
          {{"IOUserClientCreator", creator}, {"AppUsage", usage}},
          FakeMac::gpu_id};
}

}  // namespace

TEST_CASE_METHOD(FakeMac,
                 "an Apple GPU gives model, memory and resets, but not its driver's utilization") {
  mac.services[gpu_id].properties.emplace("PerformanceStatistics",
                                          dictionary_of({{"In use system memory", 481558528},
                                                         {"In use system memory (driver)", 0},
                                                         {"recoveryCount", 2},
                                                         {"Device Utilization %", 0}}));
  const auto page = start(true);
  CHECK(page.has(
      R"(gpu_info{gpu="apple-gpu",model="Apple M4 Max",vendor="apple",driver="AGXAcceleratorG16X",index="0",kind="gpu"})"));
  CHECK(page[R"(gpu_memory_used_bytes{gpu="apple-gpu",pool="system"})"] == 481558528);
  CHECK(page[R"(gpu_resets_total{gpu="apple-gpu"})"] == 2);
  CHECK(page.count("gpu_utilization") == 0);
  mac.services.erase(gpu_id);
  CHECK(scrape()["gpu_up"] == 0);
}

TEST_CASE_METHOD(FakeMac, "a process's time only rises, whatever queues and clients close") {
  mac.services[20] = user_client("pid 408, WindowServer", {1559895244541, 6544208});
  mac.services[21] = user_client("pid 9, Finder", {});
  start();
  mac.services[20] = user_client("pid 408, WindowServer", {6544208});
  mac.services[22] = user_client("pid 77, a, b", {500'000'000});
  tick();
  mac.services[20] = user_client("pid 408, WindowServer", {256'544'208});
  mac.services.erase(22);
  tick();
  const auto page = scrape();
  CHECK(page[R"(gpu_process_busy_seconds_total{engine="render",process="WindowServer"})"] == 0.25);
  CHECK(page[R"(gpu_process_busy_seconds_total{engine="render",process="a, b"})"] == 0.5);
  CHECK(page.count("gpu_process_busy") == 2);
}

TEST_CASE_METHOD(FakeMac, "under run, the command's clients are told from the others") {
  add_process(tree, 77, "train");
  processes = std::make_shared<ProcessTable>(
      tree.roots(),
      WorkloadSettings{.is_of_command = [](const Path&, Pid pid) { return pid == Pid{77}; }});
  start();
  mac.services[20] = user_client("pid 408, WindowServer", {250'000'000});  // hidden from us
  mac.services[22] = user_client("pid 77, train", {500'000'000});
  tick();
  const auto page = scrape();
  CHECK(page[R"-(gpu_process_busy_seconds_total{engine="render",process="(command)"})-"] == 0.5);
  CHECK(page[R"(gpu_process_busy_seconds_total{engine="render",process="WindowServer"})"] == 0.25);
}

TEST_CASE_METHOD(FakeMac, "placeholder temperatures are filtered on every read") {
  mac.smc = {{"Tg04", {"flt ", "\0\0\x80\xC0"s}}, {"Tg05", {"flt ", "\x9A\x99\x19\x40"}},
             {"TG0x", {"flt ", "\0\0\xA0\x42"s}}, {"FNum", {"ui8 ", "\x02"}},
             {"F0Ac", {"flt ", "\0\0\0\0"s}},     {"F1Ac", {"flt ", "\0\0\x96\x44"s}}};
  auto page = start();
  CHECK(page.count("gpu_temperature") == 0);
  CHECK(page[R"(gpu_fan_speed_rpm{fan="1"})"] == 0);
  CHECK(page[R"(gpu_fan_speed_rpm{fan="2"})"] == 1200);
  mac.smc["Tg05"].second = "\0\x2C\x19\x42"s;
  tick();
  CHECK(scrape()[core_celsius] == Approx(38.3).margin(0.01));
}

TEST_CASE_METHOD(FakeMac, "HID sensors stand in where the SMC has none") {
  mac.hid_celsius = {
      {"GPU MTR Temp Sensor1", 40}, {"PMU TP3g", 44}, {"PMU TP3w", 90}, {"NAND CH0 temp", 80}};
  const auto page = start();
  CHECK(page[core_celsius] == 42);
  CHECK(page[R"(gpu_temperature_celsius{sensor="hotspot"})"] == 44);
}

TEST_CASE_METHOD(FakeMac, "an Intel Mac's GPUs give no zero clocks and nothing over 100 %") {
  mac.services[5] = {"IOPCIDevice", "", {{"pcidebug", "0:2:0"}}};
  mac.services[6] = {"IOPCIDevice",
                     "",
                     {{"pcidebug", "12:0:0(1:3)"},
                      {"model", {fake::Plain::data, "Radeon RX 5500\0"s}},
                      {"VRAM,totalMB", 8192}}};
  mac.services[gpu_id] = {
      "IOAccelerator",
      "",
      {{"IOClass", "IntelAccelerator"},
       {"PerformanceStatistics", dictionary_of({{"Device Utilization %", 308}})}},
      5};
  mac.services[11] = {
      "IOAccelerator",
      "",
      {{"IOClass", "AMDRadeonX6000_AMDNavi14GraphicsAccelerator"},
       {"PerformanceStatistics", dictionary_of({{"Fan Speed(RPM)", 0},
                                                {"Core Clock(MHz)", 0},
                                                {"Memory Clock(MHz)", 0},
                                                {"GPU Activity(%)", 12},
                                                {"inUseVidMemoryBytes", 435888128}})}},
      6};
  mac.smc = {{"TCGC", {"sp78", "\x7F\xFF"}},
             {"TG0P", {"sp78", "\x37\x80"}},
             {"FNum", {"ui8 ", "\x01"}},
             {"F0Ac", {"fpe2", "\x1F\x40"}}};
  const auto page = start(true);
  CHECK(page.count(R"(gpu_info{gpu="0000:0c:00.0",model="Radeon RX 5500",vendor="amd")") == 1);
  CHECK(page[R"(gpu_memory_used_bytes{gpu="0000:0c:00.0",pool="vram"})"] == 435888128);
  CHECK(page[R"(gpu_memory_size_bytes{gpu="0000:0c:00.0",pool="vram"})"] == 0x1p33);
  CHECK(page[R"(gpu_utilization_ratio{gpu="0000:0c:00.0"})"] == 0.12);
  CHECK(page[R"(gpu_temperature_celsius{gpu="0000:0c:00.0",sensor="core"})"] == 55.5);
  CHECK(page[R"(gpu_fan_speed_rpm{gpu="0000:00:02.0",fan="1"})"] == 2000);
  for (const char* family : {"gpu_utilization_ratio", "gpu_temperature", "gpu_fan"})
    CHECK(page.count(family) == 1);
  CHECK(page.count("gpu_clock") == 0);
}

TEST_CASE_METHOD(FakeMac, "a virtual machine starts, with what little it has") {
  mac.services.clear();
  Search search;
  CHECK(source()->discover(search).fault.value().cause == Cause::unsupported);
  mac.services[gpu_id] = {"IOAccelerator", "", {{"IOClass", "AppleParavirtGPU"}}};
  CHECK(start().count("gpu_") == 4);  // info, up, suspended and health
}

}  // namespace gputally::test
