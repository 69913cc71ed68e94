// The kernel's side of an Intel GPU's perf events and query ioctls. The linker sends the
// collector's own syscall() and ioctl() here while an instance exists.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "host/file.h"

namespace gputally::test {

struct IntelKernel {
  struct Region {
    std::uint16_t memory_class;
    std::uint64_t size;
    std::uint64_t free_or_used;
  };

  IntelKernel();
  IntelKernel(const IntelKernel&) = delete;
  IntelKernel& operator=(const IntelKernel&) = delete;
  ~IntelKernel();

  // Makes the next few reads of each open event give its count since it was opened.
  void publish() const;
  std::size_t open_events() const;

  std::uint32_t pmu_type = 12;
  int perf_errno = 0;
  std::map<std::uint64_t, std::uint64_t> counts;  // by config; others do not exist
  std::vector<Region> regions;

  struct Event {
    std::uint64_t config;
    std::uint64_t count_at_opening;
    Descriptor file;  // shares its offset with the collector's descriptor
    int given;        // that descriptor's number
  };
  std::vector<Event> events;
};

}  // namespace gputally::test
