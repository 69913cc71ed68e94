// The only child is for Xcode's library, which Windows cannot load.

#include "host/child.h"

namespace gputally {

// NOLINTNEXTLINE(performance-unnecessary-value-param): it is changed elsewhere
Child::Child(std::vector<std::string> command) {
  throw std::system_error(std::make_error_code(std::errc::not_supported), command[0]);
}

Child::~Child() = default;

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): it is not static elsewhere
std::optional<Child::Outcome> Child::wait_until(Instant /*deadline*/) { return std::nullopt; }

void end_this_process_after(Seconds /*limit*/) {
  throw std::runtime_error("shader traces can be read only on a Mac");
}

}  // namespace gputally
