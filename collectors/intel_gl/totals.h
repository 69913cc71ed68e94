// Adds a query's results up over spans, in base units. One thread at a time.
#pragma once

#include <optional>
#include <span>

#include "collectors/intel_gl/queries.h"
#include "model/gl_families.h"

namespace gputally::intel_gl {

struct Meaning {
  GlFamily family;
  double scale = 1;      // to the base unit
  bool is_rate = false;  // a share or a rate, which is weighted by the span's time and never summed
};

Meaning meaning_of(const Counter& counter, const Query& query);

class Totals {
 public:
  struct Line {
    GlFamily family;
    std::string counter;  // empty for the lines about the spans themselves
    double value = 0;
  };

  Totals(const Query& query, const std::vector<Counter>& counters);

  // `cpu_seconds` stands in for the span's length where the query does not measure it.
  void add(std::span<const char> data, double cpu_seconds);

  const std::vector<Line>& lines() const { return lines_; }

 private:
  struct Input {
    unsigned offset;
    DataType type;
    Meaning meaning;
  };

  std::vector<Input> inputs_;  // beside the first lines
  std::optional<Input> gpu_time_;
  std::vector<Line> lines_;
};

}  // namespace gputally::intel_gl
