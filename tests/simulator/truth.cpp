#include "tests/simulator/truth.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace gputally::simulator {

void Curve::add(Span span, double share) { pieces_.push_back({span, share, at(span.from)}); }

double Curve::at(double time) const {
  const auto next = std::partition_point(
      pieces_.begin(), pieces_.end(), [&](const Piece& piece) { return piece.span.from < time; });
  if (next == pieces_.begin()) return 0;
  const auto& [span, share, before] = *(next - 1);
  return before + share * (std::min(time, span.to) - span.from);
}

Truth::Truth(Programs all, std::size_t card_count)
    : programs(std::move(all)), of_program(programs.size()), of_card(card_count) {
  for (std::size_t card = 0; card < card_count; ++card) {
    std::set<std::tuple<double, bool, std::size_t>> edges;  // time, whether work begins, program
    for (std::size_t program = 0; program < programs.size(); ++program) {
      if (programs[program].card != card) continue;
      for (const Span& work : programs[program].work)
        edges.insert({{work.from, true, program}, {work.to, false, program}});
    }
    std::set<std::size_t> working;
    double last = 0;
    for (const auto& [time, begins, program] : edges) {
      if (!working.empty()) of_card[card].add({last, time}, 1);
      for (const std::size_t one : working)
        of_program[one].add({last, time}, 1 / static_cast<double>(working.size()));
      last = time;
      if (begins) {
        working.insert(program);
      } else {
        working.erase(program);
      }
    }
  }
}

}  // namespace gputally::simulator
