// The simulated cases, with the range that each figure must be in.
#pragma once

#include "tests/simulator/run.h"

namespace gputally::simulator {

struct Figure {
  std::string name;
  std::function<std::vector<double>(const Outcome&)> measure;  // as shares of the truth
  double low = 0;
  double high = 0;
};

struct Case {
  std::string title;
  std::function<std::vector<Scene>(Loads&)> make;  // its variants
  std::vector<Figure> figures;
};

std::vector<Case> all_cases();

}  // namespace gputally::simulator
