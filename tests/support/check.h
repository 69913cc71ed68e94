// Catch2, and a comparison for totals.
#pragma once

#include <catch2/catch.hpp>

namespace gputally::test {

inline Approx near(double value) { return Approx(value).margin(1e-6); }

}  // namespace gputally::test
