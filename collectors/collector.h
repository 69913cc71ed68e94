// What a collector tells the rest of the program. Each has a function that declares its flags and
// returns this, and one line in collectors.cpp.
#pragma once

#include "flags/flags.h"
#include "helper/launcher.h"
#include "host/pci_names.h"
#include "host/platform.h"
#include "model/source.h"
#include "workloads/process_table.h"

namespace gputally {

// What all collectors share.
struct Context {
  // On Windows any user may create C:\sys, so these get a name that no file can have.
  Roots roots = is_windows ? Roots{"<none>", "<none>", "<none>", "<none>"} : Roots{};
  PciDatabases pci_databases;
  WorkloadSettings workloads;
  std::shared_ptr<ProcessTable> processes;
  std::shared_ptr<Launcher> launcher;  // null in the library and in a helper
};

// One-off work that runs in a helper. It throws std::runtime_error with the cause.
struct Task {
  std::string name;
  std::string help;  // with one, it is also a command that prints its output
  std::function<std::string(const std::vector<std::string>& arguments)> run;
};

// Its functions are called after the flags have been read, and may outlive them.
struct Collector {
  std::string name;
  std::string description;
  std::function<std::unique_ptr<Source>(const Context&)> make;
  bool is_on_by_default = true;
  bool needs_helper = false;                         // as in SourceRecipe
  std::function<std::string(const Context&)> signs;  // likewise; optional
  std::function<bool()> has_input;                   // optional; without input it is left out
  std::vector<Task> tasks;
};

}  // namespace gputally
