// Any thread.
#pragma once

#include <string>
#include <string_view>

namespace gputally {

// At a fast level. ISA-L takes a quarter of libdeflate's time on a large page, for a tenth more
// bytes.
std::string gzip(std::string_view text);

}  // namespace gputally
