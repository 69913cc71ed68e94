// Usage: simulator SEEDS [WORDS]
// Prints the table of errors, for the cases whose title has WORDS. Fails if a figure is out of its
// range or a property does not hold, and says which on standard error.

#include <algorithm>

#include <fmt/format.h>

#include "host/text.h"
#include "tests/simulator/cases.h"

namespace gputally::simulator {
namespace {

bool run_case(const Case& one, unsigned seeds) {
  std::vector<std::vector<double>> values(one.figures.size());
  bool is_right = true;
  for (unsigned seed = 1; seed <= seeds; ++seed) {
    Loads loads(seed);
    for (int variant = 0; const Scene& scene : one.make(loads)) {
      Outcome outcome = run(scene, seed);
      for (std::size_t i = 0; i < values.size(); ++i) {
        const Figure& figure = one.figures[i];
        for (const double value : figure.measure(outcome)) {
          values[i].push_back(value);
          if (!(value >= figure.low && value <= figure.high + 1e-9))
            outcome.violations.insert(fmt::format("{} is {:.4f}", figure.name, value));
        }
      }
      for (const auto& violation : outcome.violations)
        fmt::print(stderr, "FAILED: {}; seed {}, variant {}: {}\n", one.title, seed, variant,
                   violation);
      is_right = is_right && outcome.violations.empty();
      ++variant;
    }
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i].empty()) return false;
    const auto [low, high] = std::minmax_element(values[i].begin(), values[i].end());
    fmt::print("| {} | {} | {:.1f} to {:.1f} % |\n", i == 0 ? one.title : "", one.figures[i].name,
               100 * *low, 100 * *high);
  }
  return is_right;
}

}  // namespace
}  // namespace gputally::simulator

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const unsigned seeds = gputally::parse_integer<unsigned>(arguments.at(0)).value();
  bool is_right = true;
  fmt::print("| Case | Figure | Lowest and highest |\n|---|---|---|\n");
  for (const auto& one : gputally::simulator::all_cases()) {
    if (arguments.size() < 2 || gputally::contains(one.title, arguments[1]))
      is_right = gputally::simulator::run_case(one, seeds) && is_right;
  }
  return is_right ? 0 : 1;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 2;
}
