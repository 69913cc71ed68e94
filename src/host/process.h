// This process's own limits and use of resources. Any thread.
#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace gputally {

struct ProcessUsage {
  std::optional<double> cpu_seconds;
  std::optional<double> resident_bytes;
  std::optional<double> virtual_bytes;
  std::optional<double> open_descriptors;
  std::optional<double> max_descriptors;
};

ProcessUsage process_usage();

// The parts of it that each system gives in its own way.
void add_memory(ProcessUsage& usage);
std::optional<double> count_descriptors();

// The most files that may be open.
int descriptor_limit();

std::string own_executable();

// Whether a line can be written without blocking. Windows cannot tell, and says yes.
bool wait_for_room_in_stderr(std::chrono::milliseconds patience);

// Returns freed memory to the system, where the allocator keeps it.
void give_back_memory();

// Call once, before any thread starts.
void tune_process();
void raise_descriptor_limit();

}  // namespace gputally
