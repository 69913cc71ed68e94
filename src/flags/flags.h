// Flags as plain declarations, so that a collector can have its own without knowing whether they
// come from a command line, a file, the library's options or a helper's parent. One thread.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "host/file.h"
#include "host/time.h"

namespace gputally {

struct Flag {
  using Take = std::function<void(const std::string&)>;

  std::string name;  // without the dashes
  std::string type;  // for the help, such as "PATH"; empty for a toggle
  std::string help;
  std::string default_text;
  Take take;  // throws std::invalid_argument for a bad value
  bool is_repeatable = false;
  bool must_exist = false;  // a path, which is checked once, when a user gives it
};

// Flags' names with their values, in the order given.
using FlagValues = std::vector<std::pair<std::string, std::string>>;

// Each target must outlive this object, and holds the default.
class Flags {
 public:
  void add(Flag flag) { flags_.push_back(std::move(flag)); }
  void text(std::string name, std::string type, std::string help, std::string& target);
  void path(std::string name, std::string help, Path& target);
  void count(std::string name, std::string help, std::size_t& target, std::size_t most = 10'000);
  void toggle(std::string name, std::string help, bool& target);
  void duration(std::string name, std::string help, Seconds& target, Seconds shortest,
                Seconds longest);

  // A toggle takes "true" or "false". Throws std::invalid_argument with the cause.
  void set(const std::string& name, const std::string& value);

  const std::vector<Flag>& all() const { return flags_; }
  const FlagValues& given() const { return given_; }

 private:
  std::vector<Flag> flags_;
  FlagValues given_;
};

}  // namespace gputally
