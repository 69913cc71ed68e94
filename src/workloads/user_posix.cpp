#include <pwd.h>

#include <array>

#include "workloads/process_namer.h"

namespace gputally {

std::string user_name(unsigned uid) {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> strings{};
  ::getpwuid_r(uid, &entry, strings.data(), strings.size(), &found);
  return found == nullptr ? std::to_string(uid) : found->pw_name;
}

}  // namespace gputally
