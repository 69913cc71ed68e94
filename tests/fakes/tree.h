// A temporary folder that stands in for /sys, /proc or /dev.
#pragma once

#include <map>
#include <string>

#include "host/file.h"

namespace gputally::test {

using Files = std::map<std::string, std::string>;

class Tree {
 public:
  Tree();
  Tree(const Tree&) = delete;
  Tree& operator=(const Tree&) = delete;
  ~Tree();

  const Path& root() const { return root_; }
  Roots roots() const { return {root_ / "sys", root_ / "proc", root_ / "dev", root_ / "log"}; }

  // Paths are relative to the root, and folders are made as needed.
  void write(const Path& file, std::string_view bytes) const;
  void write(const Path& folder, const Files& files) const;
  void link(const Path& name, const Path& target) const;
  void remove(const Path& path) const;
  // Reading the file then fails with EIO, as a dead driver's does.
  void break_file(const Path& file) const { link(file, "/proc/self/mem"); }

 private:
  Path root_;
};

}  // namespace gputally::test
