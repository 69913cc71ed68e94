// Flags, GPUTALLY_* variables and the configuration file, in that order of precedence.
#pragma once

#include <span>
#include <string>
#include <variant>
#include <vector>

#include "cli/logging.h"
#include "collectors/collectors.h"
#include "collectors/xcode/trace_child.h"
#include "http/listen_address.h"
#include "sampling/policy.h"

namespace gputally {

extern const char* const version;

enum class Command { serve, snapshot, doctor, healthcheck, metrics, gl_counters, shader_trace };

struct Options {
  Command command = Command::serve;
  std::vector<ListenAddress> listen_addresses{{"127.0.0.1", 10478}};
  std::string metrics_path = "/metrics";
  Path web_config;  // empty for none
  Policy policy;
  CollectorSettings collectors;
  LogSettings log;
  bool as_json = false;
  xcode::TraceJob trace_job;
};

// The help or the version, to print instead of running.
struct Answer {
  std::string text;
};

// Throws std::runtime_error, naming the flag, variable or key and what is wrong with it.
std::variant<Options, Answer> parse_options(std::span<const char* const> arguments);

}  // namespace gputally
