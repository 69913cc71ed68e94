// The counters that an application has made itself. Any thread.
#pragma once

#include "collectors/perfdata/fair_shares.h"
#include "collectors/perfdata/format.h"
#include "collectors/perfdata/output.h"
#include "collectors/perfdata/perfdata.h"

namespace gputally::perfdata {

void report_application(const Counters& counters, const Settings& settings, Allowance& allowance,
                        const Output& out);

}  // namespace gputally::perfdata
