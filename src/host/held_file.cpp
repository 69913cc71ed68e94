#include "host/held_file.h"

#include <algorithm>

namespace gputally {
namespace {

std::filesystem::file_time_type modified_at(const Path& folder) {
  std::error_code absent;
  return std::filesystem::last_write_time(folder, absent);
}

// sysfs states a whole page as the size of any attribute, and never replaces one.
bool is_in_sysfs(const Path& file, const Contents& contents) {
  std::error_code error;
  const auto stated = std::filesystem::file_size(file, error);
  return !error && stated >= page_bytes && contents.bytes.size() < page_bytes;
}

}  // namespace

void FolderWatch::look() {
  bool has_changed = false;
  for (auto& [folder, time] : folders_) {
    const auto before = std::exchange(time, modified_at(folder));
    has_changed = has_changed || time != before;
  }
  // File times are coarse, so a second change can hide behind the first.
  if (std::exchange(had_changed_, has_changed) || has_changed) ++version_;
}

void FolderWatch::add(const Path& folder) {
  const auto same = [&](const auto& entry) { return entry.first == folder; };
  if (std::any_of(folders_.begin(), folders_.end(), same)) return;
  folders_.emplace_back(folder, modified_at(folder));
  had_changed_ = true;
}

Contents HeldFile::read(FolderWatch& watch) {
  const bool is_opening = !descriptor_ || version_ != watch.version_;
  if (is_opening) {
    version_ = watch.version_;
    descriptor_ = {};
    descriptor_ = open_to_read(path_.c_str());
    if (!descriptor_) return {.error = last_error()};
  }
  Contents contents = read_page(descriptor_);
  if (is_opening && !is_in_sysfs(path_, contents)) watch.add(Path(path_).parent_path());
  if (contents.error) descriptor_ = {};  // after a driver is bound again, only a new one works
  return contents;
}

}  // namespace gputally
