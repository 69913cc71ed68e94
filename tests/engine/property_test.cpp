#include <random>

#include "tests/fakes/scripted_source.h"
#include "tests/support/check.h"
#include "tests/support/virtual_runtime.h"

namespace gputally::test {
namespace {

// A device that wraps, resets, dips, jumps, lies, sleeps and fails at random.
class Chaos {
 public:
  explicit Chaos(unsigned seed) : random_(seed), has_counters_(one_in(2)) {}

  Script script() {
    return {.read = [this](Depth depth, Reading& out) { read(depth, out); },
            .power_state =
                [this] {
                  return PowerState{one_in(15), Seconds{1}};
                }};
  }

  bool one_in(unsigned n) { return random_() % n == 0; }
  double up_to(double most) { return std::uniform_real_distribution<>(0, most)(random_); }

 private:
  std::optional<double> gauge(double most) {
    if (one_in(10)) return std::nullopt;
    if (one_in(10)) return std::array{-1.0, 1e30, std::nan("")}[random_() % 3];
    return one_in(2) ? 0 : up_to(most);
  }

  std::optional<std::uint64_t> counter(std::size_t which) {
    std::uint64_t& raw = raws_.at(which);
    raw += random_() % 900;
    if (one_in(25)) raw = std::array{0UL, raw - 5, 0xFFFFFF00UL, random_()}[random_() % 4];
    return one_in(10) ? std::nullopt : std::optional(raw);
  }

  void read(Depth depth, Reading& out) {
    if (one_in(40)) out.lost = "gone";
    if (one_in(60)) throw std::runtime_error("broken");
    if (depth == Depth::passive) return;
    out.gauge("gpu_utilization_ratio", {}, gauge(1));
    out.gauge("gpu_power_watts", {}, gauge(400));
    out.level("gpu_throttled_seconds_total", {"power"}, gauge(1));
    out.count("gpu_pcie_replays_total", {}, counter(0));
    out.counter("gpu_sleep_residency_seconds_total", {"rc6"}, counter(1), {1e3, Drop::wrap, 32});
    out.counter("gpu_throttled_seconds_total", {"thermal"}, counter(2),
                {.drop = Drop::wrap, .bits = 32, .reference = counter(3)});
    if (!has_counters_) return;
    out.counter("gpu_busy_seconds_total", {}, counter(4), {1e3, Drop::dip});
    out.counter("gpu_energy_joules_total", {}, counter(5), {10, Drop::reset});
  }

  std::mt19937_64 random_;
  bool has_counters_;
  std::array<std::uint64_t, 6> raws_{};
};

std::string first_fault(const Page& page, std::map<std::string, double>& totals) {
  for (const auto& [series, value] : page.values()) {
    if (!std::isfinite(value) || value < 0) return series + " is not a plain number";
    if (series.ends_with("_ratio") && value > 1) return series + " is over 1";
    if (series.find("_total") == std::string::npos) continue;
    if (value < std::exchange(totals[series], value)) return series + " fell";
  }
  if (page.has("gpu_power_watts") && page["gpu_power_peak_watts"] < page["gpu_power_watts"]) {
    return "the peak is under the gauge";
  }
  return {};
}

}  // namespace

TEST_CASE("no counter ever falls, whatever two sources do") {
  const auto seed = GENERATE(range(1U, 21U));
  CAPTURE(seed);
  Chaos first(seed);
  Chaos second(seed + 1000);
  VirtualRuntime runtime;
  for (Chaos* chaos : {&first, &second}) {
    runtime.add(scripted_source(chaos == &first ? "first" : "second", [chaos](Search&) {
      return chaos->one_in(5) ? Discovery{} : Discovery{{scripted_device("g", chaos->script())}};
    }));
  }

  std::map<std::string, double> totals;
  for (int step = 0; step < 500; ++step) {
    runtime.tick(static_cast<int>(first.up_to(3)));
    runtime.wait(first.up_to(first.one_in(20) ? 30 : 0.5));
    REQUIRE(first_fault(runtime.scrape(), totals).empty());
  }
  CHECK(totals.at("gpu_busy_seconds_total") > 0);
  CHECK(totals.at("gpu_energy_joules_total") > 0);
}

}  // namespace gputally::test
