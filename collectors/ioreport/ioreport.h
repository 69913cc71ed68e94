// The ioreport collector: the GPUs of a Mac, with no root and no powermetrics.
#pragma once

#include "collectors/collector.h"

namespace gputally::ioreport {

Collector collector(Flags& flags);

}  // namespace gputally::ioreport
