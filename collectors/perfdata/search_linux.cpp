#include <algorithm>

#include "collectors/perfdata/mappings.h"
#include "collectors/perfdata/search.h"
#include "host/text.h"

namespace gputally::perfdata {
namespace {

constexpr Seconds look_period{20};
constexpr Seconds time_per_look{0.1};
constexpr Seconds longest_period{600};
constexpr Seconds without_memory_period{3600};  // a kernel thread, or one that has ended
constexpr std::size_t max_maps_mib = 64;

class PublisherSearch : public Probe {
 public:
  PublisherSearch(const Context& context, const Settings& settings,
                  std::shared_ptr<Publishers> publishers)
      : procfs_(context.roots.procfs),
        max_processes_(settings.max_processes),
        processes_(context.processes),
        publishers_(std::move(publishers)) {}

  void read(Depth /*depth*/, Reading& out) override {
    processes_->search(Sought::perfdata_files, out.time, {},
                       [&](ProcessTable::Look& due) { look(due, out.time); });
    std::erase_if(details_, [&](const auto& entry) { return !processes_->lists(entry.first); });

    std::vector<Publisher> publishers;
    double without_file = 0;
    double dropped = 0;
    for (const auto& [pid, detail] : details_) {
      if (!detail->publisher.files.empty()) publishers.push_back(detail->publisher);
      if (detail->is_over_cap) ++dropped;
      if (detail->is_young || detail->fault.empty())
        continue;  // a young one may be about to make its file
      if (detail->is_jvm && detail->publisher.files.empty()) ++without_file;
      out.missing({Quantity::other, "the counters of process " + to_string(pid), Cause::failed,
                   detail->fault});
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
    bool is_young = false;
    std::string fault;
  };

  void look(ProcessTable::Look& due, Instant now) {
    // The map is dear to read, and cannot have gained a file while its size is the same.
    const Path process = procfs_ / to_string(due.pid);
    const auto statm = read_text(process / "statm");
    const auto pages = parse_integer<std::uint64_t>(statm.substr(0, statm.find(' ')));
    const bool is_unchanged = pages && std::exchange(due.mark, *pages) == pages;
    const bool is_young = due.age < Seconds{5};  // most programs make their file as they start
    const auto before = details_.extract(due.pid);
    // Among many, an old process that has never published is looked at more rarely.
    const Seconds patience =
        before
            ? look_period
            : std::min({due.age, static_cast<double>(due.among) * time_per_look, longest_period});
    if (!is_young)
      due.next_in = pages == 0U ? without_memory_period : std::max(look_period, patience);
    if (pages == 0U || (is_unchanged && !before)) return;

    std::string maps;
    try {
      maps = read_whole(process / "maps", max_maps_mib);
    } catch (const std::runtime_error&) {
      // Gone, or another user's.
    }
    if (!contains(maps, "/libjvm.so") && !contains(maps, "/hsperfdata_") &&
        !contains(maps, "/gputally_"))
      return;
    auto detail = examine(due.pid, maps, before ? before.mapped()->publisher.files : Files{}, now);
    if (!detail) return;
    detail->is_young = is_young;
    details_[due.pid] = std::move(detail);
  }

  using Files = std::vector<std::shared_ptr<const MappedFile>>;

  // The owner with the most publishers gives up its newest, if it still has as many as this one
  // then.
  bool make_room_for(const std::string& owner) {
    std::map<std::string, std::vector<Detail*>> attached{{owner, {}}};
    for (const auto& [pid, detail] : details_) {
      if (!detail->publisher.files.empty())
        attached[detail->publisher.owner()].push_back(detail.get());
    }
    const auto& most =
        std::max_element(attached.begin(), attached.end(), [](const auto& a, const auto& b) {
          return a.second.size() < b.second.size();
        })->second;
    if (most.size() < attached.at(owner).size() + 2) return false;
    most.back()->publisher.files.clear();
    most.back()->is_over_cap = true;
    --attached_;
    return true;
  }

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

    const Process described = processes_->identify(pid, now);
    if (!described.is_alive) return nullptr;

    auto detail = std::make_unique<Detail>(
        Detail{{pid, described.group, {}, *effective_uid}, mappings.is_jvm});
    if (mappings.files.empty()) {
      detail->fault =
          "this JVM has no PerfData file; look for -XX:+PerfDisableSharedMem or -XX:-UsePerfData, "
          "a read-only /tmp, or a user with no name";
    }
    detail->is_over_cap = !mappings.files.empty() && open_already.empty() &&
                          attached_ >= max_processes_ && !make_room_for(detail->publisher.owner());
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
  std::shared_ptr<ProcessTable> processes_;
  std::map<Pid, std::unique_ptr<Detail>> details_;  // of JVMs and other publishers
  std::shared_ptr<Publishers> publishers_;
  std::size_t attached_ = 0;
};

}  // namespace

std::unique_ptr<Probe> make_search(const Context& context, const Settings& settings,
                                   std::shared_ptr<Publishers> publishers) {
  return std::make_unique<PublisherSearch>(context, settings, std::move(publishers));
}

}  // namespace gputally::perfdata
