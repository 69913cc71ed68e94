// libplist copies an object for every reference to it, and recurses without bound, so a small
// file could take all memory or the stack. This measures a binary plist first. Any thread.
#pragma once

#include <string_view>

namespace gputally::xcode {

// Throws std::runtime_error with the cause.
void check_plist_limits(std::string_view bytes);

}  // namespace gputally::xcode
