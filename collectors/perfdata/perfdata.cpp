#include "collectors/perfdata/perfdata.h"

#include "collectors/perfdata/application.h"
#include "collectors/perfdata/fair_shares.h"
#include "collectors/perfdata/gl_totals.h"
#include "collectors/perfdata/jvm.h"
#include "collectors/perfdata/search.h"

namespace gputally::perfdata {
namespace {

// Its series always have a pid, and a JVM goes by its main class.
Group process_group(const Publisher& publisher, std::string_view main) {
  Workload workload = *publisher.group;
  workload.pid = to_string(publisher.pid);
  if (!main.empty()) workload.process = main;
  return Group(std::move(workload));
}

// Reads each file once per scrape.
class FilesProbe : public Probe {
 public:
  FilesProbe(Path procfs, Settings settings, std::shared_ptr<Publishers> publishers)
      : procfs_(std::move(procfs)),
        settings_(std::move(settings)),
        publishers_(std::move(publishers)),
        gl_(settings_.max_processes, settings_.max_counters, settings_.max_series) {}

  void read(Depth depth, Reading& out) override {
    const auto publishers = publishers_->get();
    if (!publishers) return;
    if (std::exchange(last_publishers_, publishers) != publishers) follow(*publishers, out.time);
    out.is_settled = publishers->empty() && gl_.empty();
    if (depth != Depth::full) return;
    std::size_t dropped = 0;
    gl_.begin_round(out.time, followed_.size());
    Amounts shares = share_out(*publishers, out.time);
    std::map<Pid, std::size_t> wanted;
    for (const Publisher& publisher : *publishers) {
      std::size_t& share = shares.at(publisher.owner());
      const Allowance allowance = report(publisher, std::min(share, settings_.max_counters), out);
      const std::size_t taken = std::min(allowance.wanted, allowance.granted);
      share -= taken;
      dropped += allowance.wanted - taken;
      wanted[publisher.pid] = allowance.wanted;
    }
    wanted_ = std::move(wanted);
    gl_.report(out);
    out.gauge("gputally_perfdata_dropped_counters", {}, static_cast<double>(dropped));
  }

 private:
  struct Followed {
    Group group;
    std::string id;
    std::size_t granted = 0;  // counters, for its last reading
  };
  using FollowedFiles = std::map<std::shared_ptr<const MappedFile>, Followed>;

  // A file whose process has ended still holds its last frames.
  void follow(const std::vector<Publisher>& publishers, Instant now) {
    FollowedFiles current;
    for (const Publisher& publisher : publishers) {
      for (const auto& file : publisher.files) {
        if (followed_.contains(file)) {
          current.insert(followed_.extract(file));
        } else {
          current[file] = {publisher.group, std::to_string(files_followed_++),
                           settings_.max_counters};
        }
      }
    }
    for (auto& [file, followed] : followed_) {
      Allowance allowance{followed.granted};
      if (const auto counters = Counters::parse(file->read(buffer_)))
        gl_.add(*counters, followed.id, followed.group, allowance, now);
    }
    followed_ = std::move(current);
  }

  // Each owner's share of the series, by what it last wanted. What is left over lets counters grow.
  Amounts share_out(const std::vector<Publisher>& publishers, Instant now) {
    Amounts demands;
    for (const Publisher& publisher : publishers) {
      const auto last = wanted_.find(publisher.pid);
      Reading unused{.time = now};
      const std::size_t wanted =
          last == wanted_.end() ? report(publisher, 0, unused).wanted : last->second;
      demands[publisher.owner()] += std::min(wanted, settings_.max_counters);
    }
    Amounts shares = fair_shares(std::move(demands), settings_.max_series);
    std::size_t spare = settings_.max_series;
    for (const auto& [owner, share] : shares) spare -= share;
    for (auto& [owner, share] : shares) share += spare / shares.size();
    return shares;
  }

  Allowance report(const Publisher& publisher, std::size_t granted, Reading& out) {
    // A killed process leaves a file that looks live, and the search may not have noticed yet.
    if (!is_running(procfs_, publisher.pid)) return {};
    Allowance allowance{granted};
    for (const auto& file : publisher.files) {
      Followed& followed = followed_.at(file);
      followed.granted = granted;
      const auto counters = Counters::parse(file->read(buffer_));
      if (!counters) continue;
      if (counters->has_overflowed()) {
        out.missing({Quantity::other, "some counters of process " + to_string(publisher.pid),
                     Cause::failed, "its file is full", "raise -XX:PerfDataMemorySize"});
      }
      const Output output(out, process_group(publisher, main_of(*counters)));
      report_jvm(*counters, output);
      report_application(*counters, settings_, allowance, output);
      gl_.add(*counters, followed.id, publisher.group, allowance, out.time);
    }
    return allowance;
  }

  Path procfs_;
  Settings settings_;
  std::shared_ptr<Publishers> publishers_;
  std::shared_ptr<const std::vector<Publisher>> last_publishers_;
  FollowedFiles followed_;
  std::uint64_t files_followed_ = 0;
  std::map<Pid, std::size_t> wanted_;  // counters, as of the last reading
  GlTotals gl_;
  std::vector<std::uint64_t> buffer_;
};

std::unique_ptr<Source> make_source(const Context& context, const Settings& settings) {
  const auto publishers = std::make_shared<Publishers>();
  return std::make_unique<FixedSource>(std::vector<Device>{
      {.open = [=] { return make_search(context, settings, publishers); },
       .lane = Lane::background,
       .subject = "the search for PerfData files"},
      {.open =
           [=] { return std::make_unique<FilesProbe>(context.roots.procfs, settings, publishers); },
       .subject = "PerfData files"}});
}

}  // namespace

Collector collector(Flags& flags) {
  const auto settings = std::make_shared<Settings>();
  flags.add({.name = "perfdata.string",
             .type = "NAME",
             .help = "An application's string counter to export; repeatable",
             .take = [=](const std::string& name) { settings->strings.insert(name); },
             .is_repeatable = true});
  flags.count("perfdata.max-processes", "JVMs and other publishers to read",
              settings->max_processes);
  flags.count("perfdata.max-counters", "An application's own counters, per process",
              settings->max_counters);
  flags.count("perfdata.max-series",
              "The same in all, shared fairly among pods, containers and users",
              settings->max_series, 1'000'000);
  return {.name = "perfdata",
          .description = "JVMs, and programs that publish counters in their format",
          .make = [=](const Context& context) { return make_source(context, *settings); }};
}

}  // namespace gputally::perfdata
