#include "collectors/perfdata/folder_search.h"

#include "collectors/perfdata/format.h"

namespace gputally::perfdata {
namespace {

class FolderSearch : public Probe {
 public:
  FolderSearch(TemporaryFolders folders, std::shared_ptr<ProcessTable> processes,
               const Settings& settings, std::shared_ptr<Publishers> publishers)
      : system_(std::move(folders)),
        processes_(std::move(processes)),
        max_processes_(settings.max_processes),
        publishers_(std::move(publishers)) {}

  void read(Depth /*depth*/, Reading& out) override {
    if (out.time >= next_listing_) {
      folders_ = system_.list();
      next_listing_ = after(out.time, Seconds{10});
    }
    Attached current;
    std::map<Key, Publisher> fresh;
    for (const Path& folder : folders_) {
      for (const unsigned number : list_numbered(folder, "")) {
        const Process process = processes_->identify(Pid{number}, out.time);
        if (!process.is_alive) continue;
        const Key key{Pid{number}, process.start_time};
        current.insert(attached_.extract(key));
        if (current.contains(key) || fresh.contains(key)) continue;
        if (auto file = open(folder / std::to_string(number), key, out))
          fresh[key] = {key.first, process.group, {std::move(file)}};
      }
    }
    while (!fresh.empty() && current.size() < max_processes_)
      current.insert(fresh.extract(fresh.begin()));
    out.gauge("gputally_perfdata_dropped_processes", {}, static_cast<double>(fresh.size()));
    attached_ = std::move(current);

    std::vector<Publisher> publishers;
    for (const auto& [key, publisher] : attached_) publishers.push_back(publisher);
    publishers_->publish(std::move(publishers));
  }

 private:
  using Key = std::pair<Pid, std::uint64_t>;  // with its start time
  using Attached = std::map<Key, Publisher>;

  // A killed JVM leaves its file, and another process may get its pid.
  std::shared_ptr<const MappedFile> open(const Path& path, const Key& key, Reading& out) {
    Descriptor descriptor = system_.open_own(path, key.first);
    if (!descriptor) return nullptr;
    try {
      auto file = std::make_shared<const MappedFile>(std::move(descriptor), "its file");
      const auto counters = Counters::parse(file->read(buffer_));
      const auto milliseconds =
          counters ? counters->number("sun.rt.createVmBeginTime") : std::nullopt;
      constexpr double clock_slack = 1000;
      if (milliseconds && *milliseconds + clock_slack >= static_cast<double>(key.second) / 1e3)
        return file;
    } catch (const std::runtime_error& error) {
      out.missing({Quantity::other, "the counters of process " + to_string(key.first),
                   Cause::failed, error.what()});
    }
    return nullptr;
  }

  TemporaryFolders system_;
  std::shared_ptr<ProcessTable> processes_;
  std::size_t max_processes_;
  std::shared_ptr<Publishers> publishers_;
  std::vector<Path> folders_;
  Instant next_listing_;
  Attached attached_;
  std::vector<std::uint64_t> buffer_;
};

}  // namespace

std::unique_ptr<Probe> make_folder_search(TemporaryFolders folders,
                                          std::shared_ptr<ProcessTable> processes,
                                          const Settings& settings,
                                          std::shared_ptr<Publishers> publishers) {
  return std::make_unique<FolderSearch>(std::move(folders), std::move(processes), settings,
                                        std::move(publishers));
}

}  // namespace gputally::perfdata
