#include "collectors/perfdata/perfdata.h"

#include "collectors/perfdata/application.h"
#include "collectors/perfdata/gl_totals.h"
#include "collectors/perfdata/jvm.h"
#include "collectors/perfdata/search.h"

namespace gputally::perfdata {
namespace {

std::string process_labels(const Publisher& publisher, std::string_view main) {
  Workload workload = publisher.workload;
  std::string labels;
  append_label(labels, "pid", to_string(publisher.pid));
  append_label(labels, "main", main.empty() ? workload.process : main);
  workload.pid.clear();
  append_place_labels(labels, workload);
  return labels;
}

// Reads each file once per scrape.
class FilesProbe : public Probe {
 public:
  FilesProbe(Path procfs, Settings settings, std::shared_ptr<Publishers> publishers)
      : procfs_(std::move(procfs)),
        settings_(std::move(settings)),
        publishers_(std::move(publishers)),
        gl_(settings_.max_processes, settings_.max_counters) {}

  void read(Depth depth, Reading& out) override {
    const auto publishers = publishers_->get();
    if (!publishers) return;
    if (std::exchange(last_publishers_, publishers) != publishers) follow(*publishers, out.time);
    out.is_settled = publishers->empty() && gl_.empty();
    if (depth != Depth::full) return;
    std::size_t dropped = 0;
    for (const Publisher& publisher : *publishers) dropped += report(publisher, out);
    gl_.report(out);
    out.gauge("gputally_perfdata_dropped_counters", {}, static_cast<double>(dropped));
  }

 private:
  struct Followed {
    Workload workload;
    GlTotals::Baselines gl_baselines;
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
          current[file] = {publisher.workload};
        }
      }
    }
    for (auto& [file, followed] : followed_) {
      if (const auto counters = Counters::parse(file->read(buffer_)))
        gl_.add(*counters, followed.workload, followed.gl_baselines, now);
    }
    followed_ = std::move(current);
  }

  // Returns how many of its counters are over the cap.
  std::size_t report(const Publisher& publisher, Reading& out) {
    // A killed process leaves a file that looks live, and the search may not have noticed yet.
    if (!is_running(procfs_, publisher.pid)) return 0;
    std::size_t seen = 0;
    for (const auto& file : publisher.files) {
      Followed& followed = followed_.at(file);
      const auto counters = Counters::parse(file->read(buffer_));
      if (!counters) continue;
      if (counters->has_overflowed()) {
        out.missing({"some counters of process " + to_string(publisher.pid), Cause::failed,
                     "its file is full", "raise -XX:PerfDataMemorySize"});
      }
      const Output output(out, process_labels(publisher, main_of(*counters)));
      report_jvm(*counters, output);
      report_application(*counters, settings_, seen, output);
      gl_.add(*counters, publisher.workload, followed.gl_baselines, out.time);
    }
    return seen - std::min(seen, settings_.max_counters);
  }

  Path procfs_;
  Settings settings_;
  std::shared_ptr<Publishers> publishers_;
  std::shared_ptr<const std::vector<Publisher>> last_publishers_;
  FollowedFiles followed_;
  GlTotals gl_;
  std::vector<std::uint64_t> buffer_;
};

}  // namespace

std::unique_ptr<Source> make_source(const Roots& roots, const Settings& settings,
                                    const WorkloadSettings& workloads) {
  const auto publishers = std::make_shared<Publishers>();
  return std::make_unique<FixedSource>(std::vector<Device>{
      {.open = [=] { return make_search(roots, settings, workloads, publishers); },
       .lane = Lane::background},
      {.open = [=] { return std::make_unique<FilesProbe>(roots.procfs, settings, publishers); }}});
}

}  // namespace gputally::perfdata
