#include "flags/duration.h"

#include <algorithm>
#include <map>
#include <stdexcept>

#include <fmt/format.h>

#include "host/text.h"

namespace gputally {
namespace {

std::string_view take_until(std::string_view& text, std::size_t end) {
  const auto head = text.substr(0, end);
  text.remove_prefix(head.size());
  return head;
}

std::optional<Seconds> add_up(std::string_view text) {
  static const std::map<std::string_view, double> per_second{
      {"ns", 1e9},  {"us", 1e6}, {"µs", 1e6},     {"μs", 1e6},
      {"ms", 1000}, {"s", 1},    {"m", 1.0 / 60}, {"h", 1.0 / 3600}};
  constexpr std::string_view digits = "0123456789.";
  Seconds total{};
  do {
    const auto number = parse_decimal(take_until(text, text.find_first_not_of(digits)));
    const auto unit = per_second.find(trim(take_until(text, text.find_first_of(digits))));
    if (!number || unit == per_second.end()) return std::nullopt;
    total += Seconds{*number / unit->second};
  } while (!text.empty());
  return total;
}

}  // namespace

Seconds parse_duration(std::string_view text, Seconds shortest, Seconds longest) {
  const auto duration = add_up(trim(text));
  if (!duration) {
    throw std::invalid_argument(
        fmt::format("'{}' is not a duration such as 100ms, 1s or 1m", text));
  }
  if (*duration < shortest || *duration > longest) {
    throw std::invalid_argument(fmt::format("'{}' is outside the range {:g}s to {:g}s", text,
                                            shortest.count(), longest.count()));
  }
  return *duration;
}

}  // namespace gputally
