#include "collectors/xcode/trace_child.h"

#include <array>

#include "collectors/xcode/profile_limits.h"
#include "host/shared_library.h"
#include "host/text.h"

namespace gputally::xcode {
namespace {

struct TraceDescriptor {
  void* gpu;
  std::uint32_t pulse_period = 0x100;
  std::uint32_t era_period = 0x400;
  std::uint64_t count_period = 0;
  std::uint64_t chunk_size = 0x1000;
  std::array<std::uint64_t, 2> unknown{};
  std::uint64_t max_timestamp = ~0ULL;
  std::array<std::uint64_t, 4> more_unknown{};
  std::uint32_t error_limit = 50;
  std::array<std::uint32_t, 3> rest{};
};
static_assert(sizeof(TraceDescriptor) == 104 && offsetof(TraceDescriptor, max_timestamp) == 0x30 &&
              offsetof(TraceDescriptor, error_limit) == 0x58);

using Count = std::uint32_t (*)(void*);  // the low half is right at either width
using CopyRange = bool (*)(void*, std::uint64_t*, std::size_t, std::size_t);

// clang-format off
struct Profiler {
  explicit Profiler(const Path& file) : library(file.string()) {}

  SharedLibrary library;
  bool (*initialize)(void**, std::size_t, void**, std::size_t) = library.require("agxps_initialize");
  bool (*is_supported)(std::uint32_t, std::uint32_t, std::uint32_t) = library.require("agxps_aps_gpu_is_supported");
  void* (*create_gpu)(std::uint32_t, std::uint32_t, std::uint32_t, bool) = library.require("agxps_gpu_create");
  void* (*create_parser)(const TraceDescriptor*) = library.require("agxps_aps_parser_create");
  void* (*parse)(void*, const void*, std::size_t, std::uint32_t, std::uint64_t*) = library.require("agxps_aps_parser_parse");
  CopyRange timestamps = library.require("agxps_aps_profile_data_get_system_timestamps");
  double (*to_nanoseconds)(std::uint64_t) = library.require("agxps_aps_system_timestamp_to_nanoseconds");
};
// clang-format on

struct EventKind {
  std::string name;
  bool is_timed;  // the unit of work cliques' times is not established
  std::uint64_t count = 0;
  double nanoseconds = 0;
};

// The trace does not name its GPU, but the parser refuses a wrong one. Nothing is freed: the
// process is about to end.
void* parse_trace(const Profiler& profiler, unsigned generation, std::string_view bytes) {
  constexpr std::uint64_t wrong_gpu = 2;
  constexpr unsigned variants = 8;
  constexpr unsigned revisions = 4;
  constexpr unsigned first = 15 * variants * revisions;  // generations 15 to 20
  constexpr unsigned end = 21 * variants * revisions;
  for (unsigned candidate = first; candidate < end; ++candidate) {
    const std::array triple{candidate / revisions / variants, candidate / revisions % variants,
                            candidate % revisions};
    if ((generation != 0 && triple[0] != generation) ||
        !profiler.is_supported(triple[0], triple[1], triple[2]))
      continue;
    const TraceDescriptor descriptor{profiler.create_gpu(triple[0], triple[1], triple[2], false)};
    void* parser = descriptor.gpu == nullptr ? nullptr : profiler.create_parser(&descriptor);
    if (parser == nullptr) continue;
    std::uint64_t error = 0;
    void* profile = profiler.parse(parser, bytes.data(), bytes.size(), 0x21, &error);
    if (error == 0 && profile != nullptr) return profile;
    if (error != wrong_gpu) refuse("Xcode's parser gave error {}", error);
  }
  refuse("Xcode's parser takes the trace for none of its GPUs");
}

// A time is two indexes, of which the low one is into the system timestamps.
std::optional<double> lifetimes(const Profiler& profiler, void* profile, const std::string& prefix,
                                std::size_t count) {
  std::array<std::vector<std::uint64_t>, 2> edges{std::vector<std::uint64_t>(count),
                                                  std::vector<std::uint64_t>(count)};
  for (std::size_t edge = 0; edge < edges.size(); ++edge) {
    const CopyRange copy = profiler.library[(prefix + (edge == 0 ? "_start" : "_end")).c_str()];
    if (count > 0 && (copy == nullptr || !copy(profile, edges[edge].data(), 0, count)))
      return std::nullopt;
    for (auto& time : edges[edge]) {
      if (!profiler.timestamps(profile, &time, time & 0xFFFFFFFFU, 1)) return std::nullopt;
    }
  }
  double nanoseconds = 0;
  for (std::size_t i = 0; i < count; ++i) {
    if (edges[1][i] < edges[0][i]) return std::nullopt;
    nanoseconds += profiler.to_nanoseconds(edges[1][i] - edges[0][i]);
  }
  return nanoseconds;
}

}  // namespace

std::string analyze_traces(const Path& library, const std::vector<std::string>& arguments) {
  const unsigned generation = parse_integer<unsigned>(arguments.at(0)).value_or(0);
  const Profiler profiler(library);
  if (!profiler.initialize(nullptr, 0, nullptr, 0)) refuse("agxps_initialize failed");

  std::array<EventKind, 3> kinds{{{"kick", true}, {"esl_clique", true}, {"work_clique", false}}};
  for (const auto& file : std::span(arguments).subspan(1)) {
    const auto bytes = read_whole(to_path(file), max_trace_mib);
    void* profile = parse_trace(profiler, generation, bytes);
    for (auto& kind : kinds) {
      const auto prefix = "agxps_aps_profile_data_get_" + kind.name;
      const Count count_of = profiler.library.require((prefix + "s_num").c_str());
      const std::size_t count = count_of(profile);
      const auto time = kind.is_timed ? lifetimes(profiler, profile, prefix, count) : std::nullopt;
      kind.count += count;
      kind.is_timed = time.has_value();
      kind.nanoseconds += time.value_or(0);
    }
  }
  std::string lines;
  for (const auto& [name, is_timed, count, nanoseconds] : kinds) {
    lines += fmt::format("{} {} {}\n", name, count,
                         is_timed ? fmt::format("{}", nanoseconds / 1e9) : "");
  }
  return lines;
}

}  // namespace gputally::xcode
