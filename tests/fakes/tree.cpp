#include "tests/fakes/tree.h"

#include <cstdlib>
#include <fstream>

namespace gputally::test {

namespace fs = std::filesystem;

Tree::Tree() {
  std::string name = fs::temp_directory_path() / "gputally-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw std::system_error(last_error(), name);
  root_ = real_path(name);
}

Tree::~Tree() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

void Tree::write(const Path& file, std::string_view bytes) const {
  fs::create_directories((root_ / file).parent_path());
  remove(file);
  std::ofstream(root_ / file, std::ios::binary) << bytes;
}

void Tree::write(const Path& folder, const Files& files) const {
  fs::create_directories(root_ / folder);
  for (const auto& [name, bytes] : files) write(folder / name, bytes);
}

void Tree::link(const Path& name, const Path& target) const {
  fs::create_directories((root_ / name).parent_path());
  remove(name);
  fs::create_symlink(root_ / target, root_ / name);
}

void Tree::remove(const Path& path) const { fs::remove_all(root_ / path); }

}  // namespace gputally::test
