#include "host/held_file.h"

#include "host/replacements.h"

namespace gputally {

void FolderWatch::look() {
  const auto changes = count_replacements();
  if (std::exchange(changes_, changes) != changes) is_watched_.clear();
}

bool FolderWatch::add(const Path& folder) {
  bool& is_watched = is_watched_[folder];
  is_watched = is_watched || watch_for_replacements(folder);
  return is_watched;
}

Contents HeldFile::read(FolderWatch& watch) {
  bool may_hold = true;
  if (!descriptor_ || opened_at_change_ != watch.changes_) {
    opened_at_change_ = watch.changes_;
    descriptor_ = {};
    may_hold = watch.add(Path(path_).parent_path());
    descriptor_ = open_to_read(path_.c_str());
    if (!descriptor_) return {.error = last_error()};
  }
  Contents contents = read_page(descriptor_);
  // After a driver is bound again, only a new descriptor works.
  if (contents.error || !may_hold) descriptor_ = {};
  return contents;
}

}  // namespace gputally
