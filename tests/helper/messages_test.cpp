#include "helper/messages.h"

#include "helper/wire.h"
#include "tests/support/check.h"

namespace gputally::test {
namespace {

std::string bytes_of_a_reading() {
  Reading reading;
  reading.gauge("gpu_temperature_celsius", {"core"}, 55);
  reading.counter("gpu_energy_joules_total", {}, ~std::uint64_t{0}, {.per_unit = 1e3, .bits = 32});
  reading.missing({Quantity::power, "a call", Cause::denied, std::string("a\0b", 3)});
  reading.clients = {{.id = "7", .pid = Pid{7}, .memory_bytes = {{"vram", 4096}}}};
  std::string bytes;
  encode(Event{ProbeRead{.probe = {.lane = Lane::background, .gpu = "g"}, .reading = reading}},
         bytes);
  return bytes;
}

}  // namespace

TEST_CASE("a reading arrives as it was sent") {
  const auto read = std::get<ProbeRead>(decode<Event>(bytes_of_a_reading()).what);
  CHECK(read.probe == ProbeId{.lane = Lane::background, .gpu = "g"});
  CHECK(read.reading.gauges.at(0).key == series_key("gpu_temperature_celsius", {"core"}));
  CHECK(read.reading.gauges.at(0).value == 55);
  CHECK(read.reading.counters.at(0).value.raw == ~std::uint64_t{0});
  CHECK(read.reading.counters.at(0).value.rule.bits == 32);
  CHECK(read.reading.absences.at(0).detail.size() == 3);
  CHECK(read.reading.clients.value().at(0).pid == Pid{7});
  CHECK(read.reading.clients.value().at(0).memory_bytes.at("vram") == 4096);
}

TEST_CASE("a message that is cut short or too long is refused") {
  const std::string bytes = bytes_of_a_reading();
  for (std::size_t size = 0; size < bytes.size(); ++size)
    CHECK_THROWS_AS(decode<Event>(bytes.substr(0, size)), wire::Garbled);
  CHECK_THROWS_AS(decode<Event>(bytes + "x"), wire::Garbled);
}

}  // namespace gputally::test
