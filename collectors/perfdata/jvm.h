// A JVM's own counters, under the names of Prometheus's client_java. Any thread.
#pragma once

#include "collectors/perfdata/format.h"
#include "collectors/perfdata/output.h"

namespace gputally::perfdata {

// The main class or the jar's file name, and never an argument. Empty for no JVM.
std::string_view main_of(const Counters& counters);

void report_jvm(const Counters& counters, const Output& out);

// `release` is 8 for Java 1.8.
void report_heap_and_gc(const Counters& counters, unsigned release, const Output& out);

}  // namespace gputally::perfdata
