// The reader that calls a source and its probes itself: in the exporter, in a helper or in a test.
#pragma once

#include <map>
#include <mutex>

#include "runtime/reader.h"

namespace gputally {

class DirectReader : public Reader {
 public:
  explicit DirectReader(std::function<std::unique_ptr<Source>()> make_source,
                        std::function<Instant()> clock = Clock::now)
      : make_source_(std::move(make_source)), clock_(std::move(clock)) {}

  void run(const Job& job, const Report& report) override;

 private:
  struct OpenDevice {
    Device device;
    std::uint64_t instance = 0;
    std::unique_ptr<Probe> probe;  // opened by its first read
  };
  using Devices = std::map<std::pair<Lane, std::string>, std::shared_ptr<OpenDevice>>;

  Discovered discover(Search& search);
  ProbeRead read(const ReadCall& call);
  static void read_probe(OpenDevice& open, const ReadCall& call, ProbeRead& result);
  bool try_out(const TrialCall& call, const Report& report);

  const std::function<std::unique_ptr<Source>()> make_source_;
  const std::function<Instant()> clock_;
  std::unique_ptr<Source> source_;
  std::mutex mutex_;
  Devices devices_;
};

}  // namespace gputally
