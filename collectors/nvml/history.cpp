#include "collectors/nvml/history.h"

#include <algorithm>

namespace gputally::nvml {
namespace {

// The driver samples at least once a second. Some GPUs record nothing while idle.
constexpr Seconds longest_period{1.25};
constexpr unsigned most_samples = 16384;

}  // namespace

// Sorted, with values in percent. Empty where the driver has no history.
std::optional<std::vector<Sample>> History::fetch(Calls& calls) {
  std::vector<Sample> samples;
  ValueType type{};
  unsigned count = 0;
  bool fetched = false;
  do {
    samples.assign(count = capacity_, {});
    fetched = calls.run(subject::history, calls.api.samples, calls.device,
                        SampleType::gpu_utilization, cursor_, &type, &count, samples.data());
    const bool was_full =
        fetched ? count >= capacity_ : calls.status() == Status::insufficient_size;
    if (!was_full || capacity_ == most_samples) break;
    capacity_ *= 4;
  } while (true);
  if (!fetched && calls.status() != Status::not_found) return std::nullopt;

  samples.resize(fetched ? std::min<std::size_t>(count, samples.size()) : 0);
  std::erase_if(samples, [&](const Sample& sample) { return sample.microseconds <= cursor_; });
  for (auto& sample : samples) sample.value = whole_number(type, sample.value).value_or(~0ULL);
  calls.out.sentinels +=
      std::erase_if(samples, [](const Sample& sample) { return sample.value > 100; });
  std::sort(samples.begin(), samples.end(),
            [](const auto& a, const auto& b) { return a.microseconds < b.microseconds; });
  return samples;
}

void History::add(const std::vector<Sample>& samples, Reading& out) {
  double seconds = 0;
  double busy = 0;
  double highest = 0;
  for (const auto& [microseconds, percent] : samples) {
    const double gap =
        static_cast<double>(microseconds - std::exchange(cursor_, microseconds)) / 1e6;
    if (!std::exchange(is_dry_, false) && gap <= longest_period.count()) period_ = gap;
    seconds += period_;
    busy += period_ * static_cast<double>(percent) / 100;
    highest = std::max(highest, static_cast<double>(percent) / 100);
  }
  if (!covered_until_) return;  // from before we started
  out.gauge("gpu_utilization_peak_ratio", {}, highest);

  // The driver's buffer is shorter than a long interval. Its mean stands for the rest, but not
  // across a gap in our own sampling.
  const double passed = Seconds(out.time - *covered_until_).count();
  const bool overflowed = passed > seconds + 2 * longest_period.count();
  if (overflowed && !out.elapsed) ++epoch_;
  busy_seconds_ += overflowed ? busy * passed / seconds : busy;
}

void History::sample(Calls& calls, std::optional<double> utilization) {
  Reading& out = calls.out;
  const auto samples = fetch(calls);
  if (samples && !samples->empty()) {
    add(*samples, out);
    covered_until_ = out.time;
  } else if (!utilization || (!samples && !covered_until_)) {
    return;  // with no history at all, the engine integrates the ticks
  } else if (is_dry_ || out.time - *covered_until_ > longest_period) {
    if (covered_until_ && out.elapsed) {
      busy_seconds_ += *utilization * Seconds(out.time - *covered_until_).count();
    } else {
      ++epoch_;
    }
    covered_until_ = out.time;
    is_dry_ = true;
  }
  out.counter("gpu_busy_seconds_total", {}, static_cast<std::uint64_t>(busy_seconds_ * 1e6),
              {.per_unit = 1e6, .epoch = epoch_, .from_samples = true});
}

}  // namespace gputally::nvml
