// What really happens on each simulated card. Programs that work at once take equal turns.
#pragma once

#include "tests/simulator/loads.h"

namespace gputally::simulator {

inline constexpr double idle_watts = 30;
inline constexpr double busy_watts = 250;

// Busy seconds so far, at any time.
class Curve {
 public:
  void add(Span span, double share);
  double at(double time) const;
  double share_in(Span span) const { return (at(span.to) - at(span.from)) / (span.to - span.from); }

 private:
  struct Piece {
    Span span;
    double share;
    double before;
  };
  std::vector<Piece> pieces_;
};

struct Truth {
  Truth(Programs all, std::size_t card_count);

  Programs programs;
  std::vector<Curve> of_program;
  std::vector<Curve> of_card;
};

}  // namespace gputally::simulator
