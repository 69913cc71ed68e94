#include "collectors/xcode/folder.h"

#include "collectors/xcode/profile_limits.h"
#include "host/text.h"

namespace gputally::xcode {
namespace {

namespace fs = std::filesystem;

std::string version_of(const Path& file) {
  std::error_code gone;
  return fmt::format(
      "{} {} ", fs::file_size(file, gone),
      static_cast<std::int64_t>(fs::last_write_time(file, gone).time_since_epoch().count()));
}

Found describe_raw_folder(const Path& folder) {
  Found found{Kind::stream_data, folder / "streamData", {}, version_of(folder / "streamData")};
  for (const auto number : list_numbered(folder, "Profiling_f_", ".raw")) {
    found.traces.push_back(folder / fmt::format("Profiling_f_{}.raw", number));
    found.version += version_of(found.traces.back());
  }
  return found;
}

class Search {
 public:
  using Profiles = std::map<std::string, Found>;

  // NOLINTBEGIN(misc-no-recursion): the depth is bounded
  void visit(const Path& path, fs::file_type type, const std::string& name, int depth,
             bool in_bundle, Profiles& profiles) {
    if (++entries_ > max_folder_entries) refuse("it has over {} files", max_folder_entries);
    const auto extension = to_lower(path.extension().string());
    const bool is_folder = type == fs::file_type::directory;
    if (!is_folder && type != fs::file_type::regular) return;
    if (extension == ".gpuprofiler_raw") {
      profiles[name] = is_folder ? describe_raw_folder(path)
                                 : Found{Kind::stream_data, path, {}, version_of(path)};
    } else if (is_folder && extension == ".gputrace" && !in_bundle) {
      visit_bundle(path, name, depth, profiles);
    } else if (is_folder) {
      visit_folder(path, name + "/", depth + 1, in_bundle, profiles);
    } else if (!in_bundle) {
      const Kind text =
          extension == ".csv" || extension == ".tsv" ? Kind::table : Kind::unknown_text;
      profiles[name] = {
          path.filename() == "streamData" ? Kind::stream_data : text, path, {}, version_of(path)};
    }
  }

  void visit_folder(const Path& folder, const std::string& prefix, int depth, bool in_bundle,
                    Profiles& profiles) {
    if (depth > max_folder_depth) return;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
      const auto name = entry->path().filename().string();
      if (name.starts_with('.')) continue;  // Finder's, rsync's and Kubernetes' own
      std::error_code broken_link;
      const auto type = entry->is_directory(broken_link)      ? fs::file_type::directory
                        : entry->is_regular_file(broken_link) ? fs::file_type::regular
                                                              : fs::file_type::unknown;
      visit(entry->path(), type, prefix + name, depth, in_bundle, profiles);
    }
    if (error && depth == 0) refuse("{}", error.message());
  }

 private:
  // The usual bundle has one profile, which then takes the bundle's name.
  void visit_bundle(const Path& bundle, const std::string& name, int depth, Profiles& profiles) {
    Profiles inside;
    visit_folder(bundle, name + "/", depth + 1, true, inside);
    if (inside.size() > 1) return profiles.merge(inside);
    profiles[name] = inside.empty() ? Found{Kind::empty_bundle, bundle} : inside.begin()->second;
  }
  // NOLINTEND(misc-no-recursion)

  std::size_t entries_ = 0;
};

}  // namespace

std::map<std::string, Found> find_profiles(const Path& folder) {
  Search::Profiles profiles;
  const Path path = real_path(folder);
  const auto extension = to_lower(path.extension().string());
  if (std::error_code error; extension == ".gputrace" || extension == ".gpuprofiler_raw" ||
                             fs::is_regular_file(path, error)) {
    Search().visit(path, fs::status(path).type(), path.filename().string(), 0, false, profiles);
    for (auto& [name, found] : profiles) {
      if (found.kind == Kind::unknown_text) found.kind = Kind::table;  // the user has named it
    }
  } else {
    Search().visit_folder(folder, "", 0, false, profiles);
  }
  return profiles;
}

}  // namespace gputally::xcode
