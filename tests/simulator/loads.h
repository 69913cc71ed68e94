// What programs do to a GPU, made from a seed. Times are in seconds from the exporter's start.
#pragma once

#include <random>
#include <string>
#include <vector>

namespace gputally::simulator {

struct Span {
  double from = 0;
  double to = 0;

  bool holds(double time) const { return from <= time && time < to; }
};

// One process.
struct Program {
  std::string pod;
  Span life;
  double opens_at = 0;  // the GPU, which it holds until it ends
  std::vector<Span> work;
  std::size_t card = 0;
  bool uses_rocm = false;
  bool renames_itself = false;
  bool is_of_command = false;  // under "gputally run"
  bool is_hidden = false;      // in another PID namespace
};

using Programs = std::vector<Program>;

// Loads run for ten minutes, and the exporter is left a while on either side.
inline constexpr Span loaded{20, 620};
inline constexpr double run_seconds = 660;

class Loads {
 public:
  explicit Loads(unsigned seed) : random_(seed) {}

  double between(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }

  // Each of these stays for the whole run.
  static Program idle(const std::string& pod) {
    return {pod, {loaded.from - 10, run_seconds + 1}, loaded.from - 9.9};
  }
  Program periodic(const std::string& pod, double busy, double period);
  Program bursty(const std::string& pod, double mean_busy, double mean_pause);

  static Program one_job(const std::string& pod, double start, double opens_after, double busy);
  // Each lives about this long, and works from just after its start until its end.
  Programs back_to_back(const std::string& pod, double life);
  Programs late_openers(const std::string& pod, double opens_after, double busy);
  // Two to four pods of any of these kinds.
  Programs mix();

 private:
  std::mt19937 random_;
};

}  // namespace gputally::simulator
