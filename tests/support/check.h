// Catch2, a comparison for totals, and a wait.
#pragma once

#include <chrono>
#include <thread>

#if __has_include(<catch2/catch_test_macros.hpp>)  // version 3
#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
using Catch::Approx;
#else
#include <catch2/catch.hpp>
#endif

namespace gputally::test {

inline Approx near(double value) { return Approx(value).margin(1e-6); }

template <class Condition>
bool eventually(Condition holds) {
  for (int attempt = 0; attempt < 3000; ++attempt) {
    if (holds()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return false;
}

}  // namespace gputally::test
