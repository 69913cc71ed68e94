// Our parsers, each as a function of arbitrary bytes. One throws std::logic_error, or crashes,
// where the parser is at fault.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace gputally::test {

const std::map<std::string, void (*)(std::string_view)>& fuzz_targets();

}  // namespace gputally::test
