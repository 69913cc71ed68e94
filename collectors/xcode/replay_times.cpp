#include "collectors/xcode/replay_times.h"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <set>

#include "collectors/xcode/profile_limits.h"
#include "host/bytes.h"

namespace gputally::xcode {
namespace {

// Gives the last nested archive that has the key.
void with_item(const Node& array, const char* key, const std::function<void(const Node&)>& use) {
  auto items = array.items();
  std::reverse(items.begin(), items.end());
  std::set<const char*> tried;
  for (const Node& item : items) {
    // Most items are traces, which are large and not worth unpacking.
    const auto bytes = item.data();
    if (!tried.insert(bytes.data()).second || bytes.find(key) == std::string_view::npos) continue;
    const Archive nested(bytes);
    if (nested.root()[key]) return use(nested.root());
  }
}

void report_command_buffers(const Node& metadata, const std::string& profile, Reading& out) {
  const auto timebase = metadata["Timebase"].items();
  if (timebase.size() != 2 || !(timebase[0].number() > 0) || !(timebase[1].number() > 0)) return;
  const auto stamps = metadata["Command Buffer Timestamps"].data();
  if (stamps.size() % 16 != 0) refuse("its command buffer timestamps end inside a record");
  for (std::size_t buffer = 0; buffer < stamps.size() / 16; ++buffer) {
    const auto start = *little_endian(stamps, 16 * buffer, 8);
    const auto end = *little_endian(stamps, 16 * buffer + 8, 8);
    if (start == 0 || end < start) continue;
    out.gauge(
        "gpu_shader_command_buffer_seconds", {profile, std::to_string(buffer)},
        static_cast<double>(end - start) * *timebase[0].number() / *timebase[1].number() / 1e9);
    check_series(out);
  }
}

class CycleSums {
 public:
  // Each replay pass lists two ids per encoder.
  CycleSums(const Node& passes, std::size_t encoders) : cycles_(encoders) {
    for (const Node& pass : passes.items()) {
      const auto ids = pass.data();
      if (ids.size() / 8 > encoders) refuse("its counters list more encoders than it has");
      spend(ids.size() * 16);
      for (std::size_t at = 0; at + 4 <= ids.size() / 8 * 8; at += 4)
        encoder_of_[*little_endian(ids, at, 4)] = at / 8;
    }
    encoder_of_.erase(0xFFFFFFFF);  // no encoder
  }

  // NOLINTNEXTLINE(misc-no-recursion): the depth is bounded
  void add(const Node& node, std::size_t depth = 0) {
    if (depth > max_plist_depth) refuse("it is cyclic, or nested over {} deep", max_plist_depth);
    add_records(node.data());
    for (const Node& item : node.items()) add(item, depth + 1);
  }

  const std::vector<double>& cycles() const { return cycles_; }

 private:
  void spend(std::size_t bytes) {
    spent_ += bytes;
    if (spent_ > max_stream_data_mib << 20U)
      refuse("it unpacks to over {} MiB", max_stream_data_mib);
  }

  // A record is the magic and 64-bit columns: time, cycles, type, encoder id and more.
  void add_records(std::string_view blob) {
    constexpr std::string_view magic = "GPRWCNTR";
    constexpr std::uint64_t encoder_end = 5;
    if (!blob.starts_with(magic)) return;
    spend(blob.size());
    const std::size_t stride = std::min(blob.find(magic, magic.size()), blob.size());
    if (stride < 64 || blob.size() % stride != 0) refuse("its counter samples end inside a record");
    for (std::size_t at = 0; at < blob.size(); at += stride) {
      const auto column = [&](std::size_t number) {
        return *little_endian(blob, at + 8 + 8 * number, 8);
      };
      if (blob.substr(at, magic.size()) != magic) refuse("its counter samples are of uneven size");
      const auto encoder = encoder_of_.find(column(3));
      if (column(2) == encoder_end && encoder != encoder_of_.end())
        cycles_[encoder->second] += static_cast<double>(column(1));
    }
  }

  std::map<std::uint64_t, std::size_t> encoder_of_;
  std::vector<double> cycles_;
  std::size_t spent_ = 0;
};

}  // namespace

// The other two arrays describe other replays.
void report_replay_times(const Node& root, const std::string& profile, Reading& out) {
  with_item(root["APSTimelineData"], "ReplayerGPUTime", [&](const Node& metadata) {
    if (const auto seconds = metadata["ReplayerGPUTime"].number(); seconds > 0)
      out.gauge("gpu_shader_replay_gpu_seconds", {profile}, seconds);
  });
  with_item(root["APSTimelineData"], "Command Buffer Timestamps",
            [&](const Node& metadata) { report_command_buffers(metadata, profile, out); });
}

void report_cycle_shares(const Node& root, std::size_t encoders, const std::string& profile,
                         Reading& out) {
  with_item(root["APSCounterData"], "Derived Counter Sample Data", [&](const Node& item) {
    CycleSums sums(item["Encoder Infos"], encoders);
    sums.add(item["Derived Counter Sample Data"]);
    const double all = std::accumulate(sums.cycles().begin(), sums.cycles().end(), 0.0);
    for (std::size_t encoder = 0; encoder < encoders; ++encoder) {
      // Work always takes cycles, so 0 means that the encoder was not sampled.
      if (sums.cycles()[encoder] > 0)
        out.gauge("gpu_shader_encoder_cycles_ratio", {profile, std::to_string(encoder)},
                  sums.cycles()[encoder] / all);
    }
  });
  check_series(out);
}

}  // namespace gputally::xcode
