// The counters that an application has made itself. Any thread.
#pragma once

#include "collectors/perfdata/format.h"
#include "collectors/perfdata/output.h"
#include "collectors/perfdata/perfdata.h"

namespace gputally::perfdata {

// `seen` counts the process's counters so far, past the cap too.
void report_application(const Counters& counters, const Settings& settings, std::size_t& seen,
                        const Output& out);

}  // namespace gputally::perfdata
