// Whole pages, kept in tests/golden/pages. UPDATE_GOLDEN=1 writes them anew.
#pragma once

#include "tests/support/page.h"

namespace gputally::test {

std::string page_text(const Page& page);

// What `page_text` should give.
std::string golden_text(const std::string& name, const Page& page);

}  // namespace gputally::test
