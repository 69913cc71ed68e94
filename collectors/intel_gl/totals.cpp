#include "collectors/intel_gl/totals.h"

#include <cmath>
#include <cstring>
#include <map>
#include <set>

namespace gputally::intel_gl {
namespace {

template <class Value>
double load(std::span<const char> data, std::size_t offset) {
  Value value{};
  if (offset > data.size() || sizeof value > data.size() - offset) return std::nan("");
  std::memcpy(&value, data.data() + offset, sizeof value);
  return static_cast<double>(value);
}

double decode(std::span<const char> data, unsigned offset, DataType type) {
  switch (type) {
    case DataType::uint32: return load<std::uint32_t>(data, offset);
    case DataType::uint64: return load<std::uint64_t>(data, offset);
    case DataType::float32: return load<float>(data, offset);
    case DataType::float64: return load<double>(data, offset);
    case DataType::bool32: return std::min(load<std::uint32_t>(data, offset), 1.0);
  }
  return std::nan("");
}

}  // namespace

// The unit comes first: Mesa types a frequency as an event, and a percentage as raw.
Meaning meaning_of(const Counter& counter, const Query& query) {
  using namespace gl_family;
  static const std::map<std::string_view, Meaning> by_unit{{"percent", {active, 0.01, true}},
                                                           {"Hz", {cycles, 1, true}},
                                                           {"MHz", {cycles, 1e6, true}},
                                                           {"gbps", {bytes, 1e9, true}},
                                                           {"ns", {seconds, 1e-9}},
                                                           {"us", {seconds, 1e-6}},
                                                           {"cycles", {cycles}},
                                                           {"bytes", {bytes}},
                                                           {"threads", {events}},
                                                           {"pixels", {events}},
                                                           {"texels", {events}},
                                                           {"messages", {events}},
                                                           {"events", {events}}};
  if (counter.type == CounterType::timestamp)
    return {gl_family::clock, counter.unit == "us" ? 1e-6 : 1e-9};
  if (counter.data_type == DataType::bool32) return {active, 1, true};
  const auto known = by_unit.find(counter.unit);
  const bool is_unknown_rate =
      counter.name.ends_with(" Rate") && (known == by_unit.end() || !known->second.is_rate);
  if (is_unknown_rate || (known == by_unit.end() && !counter.unit.empty())) return {value};
  if (known != by_unit.end()) return known->second;
  switch (counter.type) {
    case CounterType::event: return {events};
    case CounterType::duration_norm: return {active, counter.max == 100 ? 0.01 : 1, true};
    case CounterType::duration_raw: return {cycles};
    case CounterType::throughput: return {bytes};
    default: return {query.is_pipeline_statistics() ? events : value};
  }
}

Totals::Totals(const Query& query, const std::vector<Counter>& counters) {
  std::set<std::string_view> names;
  for (const Counter& counter : counters) {
    if (!names.insert(counter.name).second) continue;
    inputs_.push_back({counter.offset, counter.data_type, meaning_of(counter, query)});
    lines_.push_back({inputs_.back().meaning.family, counter.name});
    if (counter.name == "GPU Time Elapsed" &&
        lines_.back().family.metric == gl_family::seconds.metric)
      gpu_time_ = inputs_.back();
  }
  lines_.push_back({gl_family::spans});
  lines_.push_back({gl_family::span_seconds});
}

void Totals::add(std::span<const char> data, double cpu_seconds) {
  const auto read = [&](const Input& input) {
    return decode(data, input.offset, input.type) * input.meaning.scale;
  };
  const double seconds = gpu_time_ ? read(*gpu_time_) : cpu_seconds;
  if (!std::isfinite(seconds) || seconds < 0) return;
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    const double value = read(inputs_[i]) * (inputs_[i].meaning.is_rate ? seconds : 1);
    if (!std::isfinite(value) || value < 0) continue;
    lines_[i].value =
        value + (lines_[i].family.metric->type() == Type::counter ? lines_[i].value : 0);
  }
  lines_[inputs_.size()].value += 1;
  lines_[inputs_.size() + 1].value += seconds;
}

}  // namespace gputally::intel_gl
