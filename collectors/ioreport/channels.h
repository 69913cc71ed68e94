// A subscription to one group of IOReport channels. Each group has its own, because any may be
// refused. One thread at a time.
#pragma once

#include <functional>

#include "collectors/ioreport/core_foundation.h"
#include "model/reading.h"

namespace gputally::ioreport {

struct Channel {
  struct State {
    std::string name;
    std::uint64_t residency;
  };

  std::string name;
  std::string unit;
  std::optional<std::uint64_t> value;  // of a simple channel
  std::uint64_t stamp = 0;             // when that was published, in ticks; 0 if unknown
  std::vector<State> states;
};

inline constexpr double ticks_per_second = 24e6;

class Subscription {
 public:
  Subscription(const CoreFoundation& cf, const IoReport& report, Quantity quantity,
               const char* group, const char* subgroup = nullptr)
      : cf_(cf),
        report_(report),
        quantity_(quantity),
        group_(group),
        subgroup_(subgroup),
        handle_(cf, nullptr),
        channels_(cf, nullptr) {}

  // The running totals of the channels whose name is wanted.
  std::vector<Channel> sample(const std::function<bool(std::string_view)>& is_wanted, Reading& out);

 private:
  void subscribe();
  Channel decode(Value channel, std::string name) const;

  const CoreFoundation& cf_;
  const IoReport& report_;
  Quantity quantity_;
  const char* group_;
  const char* subgroup_;
  Owned handle_;
  Owned channels_;
  bool is_listed_ = false;
  Instant next_attempt_;
};

}  // namespace gputally::ioreport
