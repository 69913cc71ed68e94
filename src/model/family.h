// What the catalogue says about one metric family. Type and unit follow from the name.
#pragma once

#include <array>
#include <limits>
#include <string_view>

namespace gputally {

enum class Type { gauge, counter, info, summary };

constexpr std::string_view type_name(Type type) {
  if (type == Type::counter) return "counter";
  if (type == Type::summary) return "summary";
  return type == Type::info ? "info" : "gauge";
}

// The values that are physically possible. For a counter, the rise per second.
struct Range {
  double min = 0;
  double max = std::numeric_limits<double>::max();

  constexpr bool holds(double value) const { return value >= min && value <= max; }
};

// Whose further labels a series has.
enum class Origin { none, workload, process, holder };

struct Family {
  std::string_view name;
  std::string_view labels;  // comma-separated; the engine fills in a leading "gpu"
  Range range;
  std::string_view help;
  Origin origin = Origin::none;

  constexpr Type type() const {
    if (name.ends_with("_total")) return Type::counter;
    // A summary is two rows, its _count and then its _sum.
    if (name.ends_with("_count") || name.ends_with("_sum")) return Type::summary;
    return name.ends_with("_info") ? Type::info : Type::gauge;
  }

  // The name as OpenMetrics declares it.
  constexpr std::string_view stem() const {
    return type() == Type::gauge ? name : name.substr(0, name.rfind('_'));
  }

  constexpr std::string_view unit() const {
    constexpr std::array<std::string_view, 9> units{"bytes", "celsius", "hertz", "joules", "ratio",
                                                    "rpm",   "seconds", "volts", "watts"};
    const auto last_word = stem().substr(stem().rfind('_') + 1);
    for (const auto known : units) {
      if (known == last_word) return known;
    }
    return {};
  }

  // Whether the last value stays true when the device stops answering.
  constexpr bool is_history() const {
    return type() == Type::counter || name.ends_with("_timestamp_seconds");
  }

  constexpr bool is_per_gpu() const { return labels == "gpu" || labels.starts_with("gpu,"); }

  // Its labels but "gpu".
  constexpr std::string_view own_labels() const {
    return is_per_gpu() ? labels.substr(labels.size() == 3 ? 3 : 4) : labels;
  }
};

}  // namespace gputally
