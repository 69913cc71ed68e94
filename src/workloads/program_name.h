// A program's whole name, with none of its arguments. Any thread.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gputally {

// `short_name` is the kernel's, and `executable` the path of the program's file, or empty.
std::string program_name(std::string_view short_name, const std::vector<std::string>& arguments,
                         std::string_view executable);

}  // namespace gputally
