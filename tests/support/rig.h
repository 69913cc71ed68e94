// Devices, their readers and a ledger, with no threads and a clock that the test moves.
#pragma once

#include <list>

#include "ledger/ledger.h"
#include "sampling/reader.h"
#include "tests/support/page.h"

namespace gputally::test {

class Rig {
 public:
  explicit Rig(const Policy& policy = {}) : policy_(policy) {}

  // Of several devices with one `gpu`, the first added leads.
  void add(Device device, std::string_view source = "test");
  void add_all(Source& source, std::string_view name = "test");

  void wait(double seconds) { now_ = after(now_, Seconds{seconds}); }
  // Each waits one interval, then takes a tick reading of every device, in either lane.
  void tick(int times = 1);
  Page scrape(bool name_gpus = false);

  Instant now() const { return now_; }
  Ledger& ledger() { return ledger_; }
  std::size_t dropped() const { return dropped_; }

 private:
  struct Station {
    FeedId feed;
    Lane lane;
    Reader reader;
  };

  void read_all(Depth depth);

  Policy policy_;
  Instant now_{std::chrono::hours(1)};
  Ledger ledger_;
  std::list<Station> stations_;
  std::size_t dropped_ = 0;
  bool started_ = false;
};

}  // namespace gputally::test
