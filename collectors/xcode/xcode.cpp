#include "collectors/xcode/xcode.h"

#include "collectors/xcode/counters_export.h"
#include "collectors/xcode/folder.h"
#include "collectors/xcode/profile_limits.h"
#include "collectors/xcode/stream_data.h"
#include "collectors/xcode/trace_child.h"
#include "collectors/xcode/trace_parent.h"

namespace gputally::xcode {
namespace {

// What is left over waits for the next reading, which keeps each within its deadline.
constexpr Seconds work_per_reading{4};

struct Profile {
  std::string version;
  Reading facts;  // empty for a file that is no profile
  unsigned generation = 0;
  std::vector<Path> unread_traces;
  std::unique_ptr<TraceAnalysis> analysis;
};

Reading refusal(const std::string& name, const std::string& reason) {
  Reading facts;
  facts.gauge("gpu_shader_profile_error", {name}, 1);
  facts.missing({Quantity::other, "profile " + name, Cause::garbled, reason});
  return facts;
}

bool is_profile(const Found& found) {
  if (found.kind != Kind::unknown_text) return true;
  auto start = read_page(found.file).bytes;
  std::erase(start, '\0');  // so that an export saved as UTF-16 is known, and refused as such
  return looks_like_export(start);
}

Profile parse_profile(const std::string& name, const Found& found) {
  Profile profile{.version = found.version};
  try {
    if (!is_profile(found)) return profile;
    if (found.kind == Kind::empty_bundle)
      refuse("it has no profile; export it with performance data, or wait for the copy to end");
    if (std::error_code error; !std::filesystem::is_regular_file(found.file, error))
      refuse("its streamData is missing; it may be half copied");
    if (found.kind == Kind::stream_data) {
      profile.generation =
          read_stream_data(read_whole(found.file, max_stream_data_mib), name, profile.facts);
      profile.unread_traces = found.traces;
    } else {
      read_export(read_whole(found.file, max_export_mib), name, profile.facts);
    }
    profile.facts.gauge("gpu_shader_profile_error", {name}, 0);
  } catch (const std::runtime_error& error) {
    profile.facts = refusal(name, error.what());
  }
  return profile;
}

class FolderProbe : public Probe {
 public:
  FolderProbe(Settings settings, std::shared_ptr<Launcher> launcher)
      : settings_(std::move(settings)), launcher_(std::move(launcher)) {}

  void read(Depth /*depth*/, Reading& out) override {
    const Instant deadline = after(Clock::now(), work_per_reading);
    try {
      refresh(find_profiles(settings_.profiles), deadline, out);
    } catch (const std::runtime_error& error) {
      return out.missing(
          {Quantity::other, settings_.profiles.string(), Cause::failed, error.what()});
    }
    if (settings_.reads_traces && launcher_) analyze(deadline, out);
    for (const auto& [name, profile] : profiles_) {
      out.gauges.insert(out.gauges.end(), profile.facts.gauges.begin(), profile.facts.gauges.end());
      out.absences.insert(out.absences.end(), profile.facts.absences.begin(),
                          profile.facts.absences.end());
    }
  }

 private:
  void refresh(const std::map<std::string, Found>& present, Instant deadline, Reading& out) {
    const bool has_more_room =
        std::erase_if(profiles_, [&](const auto& entry) {
          const auto found = present.find(entry.first);
          return found == present.end() || found->second.version != entry.second.version;
        }) > 0;
    if (has_more_room) {
      for (const auto& name : std::exchange(crowded_out_, {})) profiles_.erase(name);
    }
    std::size_t series = 0;
    std::size_t count = 0;
    const auto tally = [&](const Profile& profile) {
      series += profile.facts.gauges.size();
      count += profile.facts.gauges.empty() ? 0U : 1U;
    };
    for (const auto& [name, profile] : profiles_) tally(profile);
    for (const auto& [name, found] : present) {
      if (profiles_.contains(name) || Clock::now() > deadline) continue;
      if (count >= max_profiles)
        return out.missing({Quantity::other, "further profiles", Cause::failed,
                            fmt::format("there are over {}", max_profiles)});
      Profile& profile = profiles_[name] = parse_profile(name, found);
      if (profile.facts.gauges.size() > 1 && series + profile.facts.gauges.size() > max_series) {
        profile = {found.version,
                   refusal(name, fmt::format("all profiles together would give over {} series",
                                             max_series))};
        crowded_out_.push_back(name);
      }
      tally(profile);
    }
  }

  // One helper at a time.
  void analyze(Instant deadline, Reading& out) {
    const auto count_restart = [&](std::string_view cause, bool is_one) {
      out.happened("gputally_helper_restarts_total", {"xcode", cause}, is_one ? 1 : 0);
    };
    const auto finish = [&](const std::string& name, Profile& profile) {
      if (!profile.analysis) return true;
      if (!profile.analysis->finish_by(deadline, name, profile.facts)) return false;
      count_restart("crash", profile.analysis->failure() == Cause::crashed);
      count_restart("hang", profile.analysis->failure() == Cause::overdue);
      profile.analysis.reset();
      return true;
    };
    for (auto& [name, profile] : profiles_) {
      if (!finish(name, profile)) return;
    }
    for (auto& [name, profile] : profiles_) {
      if (profile.unread_traces.empty()) continue;
      try {
        profile.analysis = std::make_unique<TraceAnalysis>(
            launcher_, settings_.trace_timeout, profile.generation, profile.unread_traces);
      } catch (const std::runtime_error& error) {
        return out.missing({Quantity::other, "traces", Cause::failed, error.what()});
      }
      profile.unread_traces.clear();
      if (!finish(name, profile)) return;
    }
  }

  Settings settings_;
  std::shared_ptr<Launcher> launcher_;
  std::map<std::string, Profile> profiles_;
  std::vector<std::string> crowded_out_;
};

std::unique_ptr<Source> make_source(const Settings& settings, const Context& context) {
  return std::make_unique<FixedSource>(std::vector<Device>{
      {.open = [=] { return std::make_unique<FolderProbe>(settings, context.launcher); },
       .lane = Lane::background,
       .subject = "Xcode profiles"}});
}

}  // namespace

Collector collector(Flags& flags) {
  const auto settings = std::make_shared<Settings>();
  flags.path("xcode.profiles", "Folder of Xcode GPU profiles and Counters exports",
             settings->profiles);
  flags.toggle("xcode.traces", "Also read shader traces, with Xcode's own library",
               settings->reads_traces);
  flags.path("xcode.trace-library", "Xcode's GTShaderProfiler", settings->trace_library);
  flags.duration("xcode.trace-timeout", "Time limit for one profile's traces",
                 settings->trace_timeout, Seconds{0.1}, Seconds{3600});
  return {.name = "xcode",
          .description = "Xcode's shader profiles, where --xcode.profiles is given",
          .make = [=](const Context& context) { return make_source(*settings, context); },
          .has_input = [=] { return !settings->profiles.empty(); },
          .tasks = {{trace_task, "", [=](const std::vector<std::string>& arguments) {
                       return analyze_traces(settings->trace_library, arguments);
                     }}}};
}

}  // namespace gputally::xcode
