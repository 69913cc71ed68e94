#include <algorithm>

#include "collectors/perfdata/mappings.h"
#include "collectors/perfdata/search.h"
#include "host/process_search.h"
#include "host/text.h"

namespace gputally::perfdata {
namespace {

constexpr Seconds look_period{20};
constexpr Seconds without_memory_period{3600};  // a kernel thread, or one that has ended
constexpr std::size_t max_maps_mib = 64;

class PublisherSearch : public Probe {
 public:
  PublisherSearch(const Roots& roots, const Settings& settings, const WorkloadSettings& workloads,
                  std::shared_ptr<Publishers> publishers)
      : procfs_(roots.procfs),
        max_processes_(settings.max_processes),
        search_(roots.procfs),
        namer_(roots, workloads),
        publishers_(std::move(publishers)) {}

  void read(Depth /*depth*/, Reading& out) override {
    search_.round(out.time, [&](Pid pid, Findings& findings) {
      look(pid, findings, out.time);
      return findings.mapped_pages == 0U ? without_memory_period : look_period;
    });

    std::vector<Publisher> publishers;
    double without_file = 0;
    double dropped = 0;
    for (const auto& [pid, known] : search_.processes()) {
      const Detail* detail = known.findings.detail.get();
      if (detail == nullptr) continue;
      if (!detail->publisher.files.empty()) publishers.push_back(detail->publisher);
      if (detail->is_over_cap) ++dropped;
      if (out.time < known.young_until || detail->fault.empty())
        continue;  // a young one may be about to make its file
      if (detail->is_jvm && detail->publisher.files.empty()) ++without_file;
      out.missing({"the counters of process " + to_string(pid), Cause::failed, detail->fault});
    }
    attached_ = publishers.size();
    publishers_->publish(std::move(publishers));
    out.gauge("gputally_jvms_without_perfdata", {}, without_file);
    out.gauge("gputally_perfdata_dropped_processes", {}, dropped);
  }

 private:
  struct Detail {
    Publisher publisher;
    bool is_jvm = false;
    bool is_over_cap = false;
    std::string fault;
  };
  struct Findings {
    std::optional<std::uint64_t> mapped_pages;
    std::unique_ptr<Detail> detail;  // null for most
  };

  void look(Pid pid, Findings& findings, Instant now) {
    // The map is dear to read, and cannot have gained a file while its size is the same.
    const Path process = procfs_ / to_string(pid);
    const auto statm = read_text(process / "statm");
    const auto pages = parse_integer<std::uint64_t>(statm.substr(0, statm.find(' ')));
    const bool is_unchanged = pages && std::exchange(findings.mapped_pages, pages) == pages;
    if (pages == 0U || (is_unchanged && !findings.detail)) return findings.detail.reset();

    std::string maps;
    try {
      maps = read_whole(process / "maps", max_maps_mib);
    } catch (const std::runtime_error&) {
      // Gone, or another user's.
    }
    const auto before = std::exchange(findings.detail, nullptr);
    if (!contains(maps, "/libjvm.so") && !contains(maps, "/hsperfdata_") &&
        !contains(maps, "/gputally_"))
      return;
    findings.detail = examine(pid, maps, before ? before->publisher.files : Files{}, now);
  }

  using Files = std::vector<std::shared_ptr<const MappedFile>>;

  std::unique_ptr<Detail> examine(Pid pid, std::string_view maps, const Files& open_already,
                                  Instant now) {
    const Path process = procfs_ / to_string(pid);
    const auto status = read_text(process / "status");
    const auto uids = split(find_value(status, "Uid", ":").value_or(""), "\t ");
    const auto pids = split(find_value(status, "NSpid", ":").value_or(""), "\t ");
    const auto effective_uid = uids.size() > 1 ? parse_integer<unsigned>(uids[1]) : std::nullopt;
    const Mappings mappings =
        parse_mappings(maps, pids.empty() ? to_string(pid) : std::string(pids.back()));
    if (!effective_uid || (!mappings.is_jvm && mappings.files.empty())) return nullptr;

    const auto described = namer_.describe(pid, now);
    if (!described) return nullptr;

    auto detail = std::make_unique<Detail>(Detail{{pid, described->workload}, mappings.is_jvm});
    if (mappings.files.empty()) {
      detail->fault =
          "this JVM has no PerfData file; look for -XX:+PerfDisableSharedMem or -XX:-UsePerfData, "
          "a read-only /tmp, or a user with no name";
    }
    detail->is_over_cap =
        !mappings.files.empty() && open_already.empty() && attached_ >= max_processes_;
    if (detail->is_over_cap) return detail;
    for (const auto& file : mappings.files) {
      const auto open =
          std::find_if(open_already.begin(), open_already.end(),
                       [&](const auto& other) { return other->inode() == file.inode; });
      try {
        detail->publisher.files.push_back(
            open == open_already.end() ? open_mapped(process, file, *effective_uid) : *open);
      } catch (const std::runtime_error& error) {
        detail->fault = error.what();
      }
    }
    if (open_already.empty() && !detail->publisher.files.empty()) ++attached_;
    return detail;
  }

  Path procfs_;
  std::size_t max_processes_;
  ProcessSearch<Findings> search_;
  ProcessNamer namer_;
  std::shared_ptr<Publishers> publishers_;
  std::size_t attached_ = 0;
};

}  // namespace

std::unique_ptr<Probe> make_search(const Roots& roots, const Settings& settings,
                                   const WorkloadSettings& workloads,
                                   std::shared_ptr<Publishers> publishers) {
  return std::make_unique<PublisherSearch>(roots, settings, workloads, std::move(publishers));
}

}  // namespace gputally::perfdata
