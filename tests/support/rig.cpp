#include "tests/support/rig.h"

namespace gputally::test {

void Rig::add(Device device, std::string_view source) {
  const FeedId feed{device.identity.gpu, Rank{static_cast<int>(stations_.size())}};
  ledger_.attach(feed, source, device.identity);
  stations_.push_back(
      {feed, device.lane, Reader(source, std::move(device), policy_, [this] { return now_; })});
}

void Rig::add_all(Source& source, std::string_view name) {
  for (auto& device : source.discover().devices) add(std::move(device), name);
}

void Rig::read_all(Depth depth) {
  for (auto& [feed, lane, reader] : stations_) {
    if (lane == Lane::background && depth == Depth::full && started_) continue;
    const auto statement = reader.read(depth, depth == Depth::tick);
    dropped_ += statement.dropped;
    ledger_.post(feed, statement);
  }
  started_ = true;
}

void Rig::tick(int times) {
  for (int i = 0; i < times; ++i) {
    wait(policy_.tick_interval.count());
    read_all(Depth::tick);
  }
}

Page Rig::scrape(bool name_gpus) {
  now_ += std::chrono::nanoseconds(1);  // no two readings share an instant
  read_all(Depth::full);
  Page page(name_gpus);
  ledger_.visit(now_, {}, page.collector());
  return page;
}

}  // namespace gputally::test
