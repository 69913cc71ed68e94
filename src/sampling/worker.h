// The thread of one device. It reads on every tick and for scrapes, one call at a time.
// Public methods: any thread.
#pragma once

#include "sampling/context.h"
#include "sampling/loop.h"
#include "sampling/reader.h"

namespace gputally {

class Worker : public Loop {
 public:
  // Scrapes share a full reading that is younger than this.
  static constexpr Seconds freshness{0.25};

  Worker(SourceContext context, FeedId feed, Device device);

  const FeedId& feed() const { return feed_; }

  bool is_gpu() const { return lane_ == Lane::main && !feed_.gpu.empty(); }

  // Opens the probe anew if the device is another instance than before.
  void update(Device device);

  void wait_for_first_reading(Instant deadline);
  // Asks for a full reading, unless one is fresh or in flight.
  void request_reading(Instant asked_at);
  // Returns whether the ledger has that reading. A call already overdue is not waited for.
  // In the background lane any reading will do, unless the call in flight is overdue.
  bool wait_for_reading(Instant asked_at, Instant deadline);
  DeviceHealth health(Instant now);

 private:
  struct Call {
    Instant start;
    Depth depth;
  };

  void run() override;
  void take_reading(Reader& reader, Call call, bool is_tick);
  bool has_reading_for(Instant asked_at) const;

  const SourceContext context_;
  const FeedId feed_;
  const Lane lane_;
  const Instant created_at_ = Clock::now();
  prometheus::Counter& reads_;
  prometheus::Counter& failures_;
  prometheus::Counter& read_seconds_;
  prometheus::Counter& dropped_;

  std::string instance_;
  std::optional<Device> to_open_;
  bool full_wanted_ = true;
  bool is_settled_ = false;
  std::optional<Call> call_;
  std::optional<Instant> last_full_;
  DeviceHealth health_;
};

}  // namespace gputally
