// Flags, GPUTALLY_* variables and the configuration file, in that order of precedence.
#pragma once

#include <span>
#include <string>
#include <variant>
#include <vector>

#include "cli/logging.h"
#include "collectors/collectors.h"
#include "engine/policy.h"
#include "http/listen_address.h"
#include "outputs/top/listing.h"

namespace gputally {

extern const char* const version;

enum class Command {
  serve,
  top,
  run,
  snapshot,
  doctor,
  check,
  healthcheck,
  metrics,
  health_rules,
  task
};

struct TopOptions {
  Selection selection;
  Seconds interval{1};
  bool is_once = false;
};

struct RunOptions {
  std::vector<std::string> words;  // the program and its arguments
  std::string json_file;           // empty for none
};

struct Options {
  Command command = Command::serve;
  std::vector<ListenAddress> listen_addresses{{"127.0.0.1", 10478}};
  std::string metrics_path = "/metrics";
  Path web_config;  // empty for none
  Policy policy;
  LogSettings log;
  bool as_json = false;
  TopOptions top;
  RunOptions run;
  std::string task_collector;  // whose command it is, for Command::task
  std::string task;
};

// The help or the version, to print instead of running.
struct Answer {
  std::string text;
};

// What the program exits with when it fails, which differs where 1 has another meaning.
int failure_status(std::span<const char* const> arguments);

// Also sets the collectors' flags.
// Throws std::runtime_error, naming the flag, variable or key and what is wrong with it.
std::variant<Options, Answer> parse_options(std::span<const char* const> arguments,
                                            Collectors& collectors);

}  // namespace gputally
