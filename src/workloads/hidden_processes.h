// Why Linux's procfs hides the host's processes from us, if it does. Any thread.
#pragma once

#include <optional>

#include "host/file.h"
#include "model/missing.h"

namespace gputally {

std::optional<Missing> why_processes_are_hidden(const Path& procfs);

bool has_own_pid_namespace(const Path& procfs);

}  // namespace gputally
