#include "cli/options.h"

#include <deque>
#include <set>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "cli/config_file.h"
#include "cli/help.h"
#include "host/text.h"
#include "host/wrapped_command.h"
#include "http/routes.h"
#include "outputs/check/check.h"

namespace gputally {

const char* const version = GPUTALLY_VERSION;

namespace {

std::string variable_for(std::string name) {
  for (char& c : name) c = c == '.' || c == '-' ? '_' : static_cast<char>(std::toupper(c));
  return "GPUTALLY_" + name;
}

void take(Flags& flags, const Flag& flag, const std::string& value) {
  if (flag.must_exist && !is_present(to_path(value)))
    throw CLI::ValidationError("--" + flag.name,
                               fmt::format("'{}': {}", value, last_error().message()));
  try {
    flags.set(flag.name, value);
  } catch (const std::invalid_argument& error) {
    throw CLI::ValidationError("--" + flag.name, error.what());
  }
}

// Each names itself in its errors. All but a command's own also get a variable.
void add_to(CLI::App& app, Flags& flags) {
  for (const Flag& flag : flags.all()) {
    CLI::Option* option = nullptr;
    if (flag.type.empty()) {
      option = app.add_flag_function(
          fmt::format("--{0},!--no-{0}", flag.name),
          [&](std::int64_t count) { take(flags, flag, count > 0 ? "true" : "false"); }, flag.help);
      // It throws, since CLI11 from 2.4 silently drops a variable that only fails its check.
      option->take_last()->check([&](const std::string& value) {
        if (CLI::TypeValidator<bool>("")(value).empty()) return std::string();
        throw CLI::ConversionError(
            fmt::format("--{}: '{}' is not true or false", flag.name, value));
      });
    } else {
      const auto take_all = [&](const CLI::results_t& values) {
        for (const auto& value : values) take(flags, flag, value);
        return true;
      };
      option = app.add_option("--" + flag.name, CLI::callback_t(take_all), flag.help);
      option->type_name(flag.type);
    }
    if (app.get_parent() == nullptr) option->envname(variable_for(flag.name));
    if (flag.is_repeatable) option->take_all()->delimiter(',');
  }
}

void declare_web(Flags& flags, Options& options, std::vector<ListenAddress>& addresses) {
  flags.add(
      {"web.listen-address", "HOST:PORT", "Where to listen; repeatable. :PORT is every interface",
       options.listen_addresses.front().text(),
       [&](const std::string& text) { addresses.push_back(parse_listen_address(text)); }, true});
  flags.add({"web.telemetry-path", "PATH", "Where to serve the metrics", options.metrics_path,
             [&](const std::string& text) {
               check_metrics_path(text);
               options.metrics_path = text;
             }});
  flags.path("web.config.file", "TLS and passwords, in exporter-toolkit's YAML",
             options.web_config);
}

void declare_log(Flags& flags, LogSettings& log) {
  flags.add({"log.level", "LEVEL", "debug, info, warn or error", "info",
             [&](const std::string& text) { log.level = parse_log_level(text); }});
  flags.add({"log.format", "FORMAT", "logfmt or json", "logfmt",
             [&](const std::string& text) { log.format = parse_log_format(text); }});
}

void apply(const Setting& setting, CLI::App& app) {
  CLI::Option* option = app.get_option_no_throw("--" + setting.key);
  if (option == nullptr || !option->get_configurable() || setting.key.starts_with("no-")) {
    throw std::runtime_error(fmt::format("{}: unknown key '{}'", setting.place, setting.key));
  }
  if (setting.values.empty()) {
    throw std::runtime_error(fmt::format("{}: '{}' has no value", setting.place, setting.key));
  }
  if (option->count() > 0) return;
  try {
    for (const auto& value : setting.values) option->add_result(value);
    option->run_callback();
  } catch (const CLI::Error& error) {
    throw std::runtime_error(fmt::format("{}: {}", setting.place, error.what()));
  }
}

// Applied last and only where nothing is set, since CLI11 would let the file beat a variable.
void apply_file(const Path& file, CLI::App& app) {
  std::set<std::string> seen;
  for (const auto& setting : read_config_file(file)) {
    if (!seen.insert(setting.key).second) {
      throw std::runtime_error(fmt::format("{}: '{}' is set twice", setting.place, setting.key));
    }
    apply(setting, app);
  }
}

struct Subcommand {
  std::string name;
  std::string help;
  Command command;
  Flags flags;
  std::string task_collector;
};

void declare_top(Flags& flags, TopOptions& top) {
  flags.toggle("once", "Print once and exit, as it does into a pipe", top.is_once);
  flags.duration("interval", "Time between updates", top.interval, Seconds{0.25}, Seconds{60});
  flags.add({"sort", "KEY", "load, memory, watts, gpu, pid, user or name", "load",
             [&](const std::string& text) { top.selection.sort = parse_sort_key(text); }});
  flags.toggle("reverse", "Sort the other way", top.selection.is_reversed);
  flags.text("filter", "WORDS",
             "Only processes with each word in their name, user, container or job. A word may also "
             "be a pid, or a GPU as in gpu:0",
             top.selection.filter);
}

std::deque<Subcommand> declare_commands(Options& options, const Collectors& collectors) {
  std::deque<Subcommand> commands;
  const auto add = [&](const char* name, const char* help, Command command) -> Flags& {
    return commands.emplace_back(Subcommand{name, help, command}).flags;
  };
  declare_top(add("top", "Show the GPUs and their processes in a terminal", Command::top),
              options.top);
  add("run", "Run a command, and report its GPU time, memory and energy", Command::run)
      .text("json", "FILE", "Also write the report to this file, as JSON", options.run.json_file);
  add("check", "Judge health: exit with 0 ok, 1 degraded, 2 failed, 3 unknown", Command::check)
      .toggle("json", "Print JSON", options.as_json);
  add("doctor", "Say what was found, what is missing, why, and the cure", Command::doctor)
      .toggle("json", "Print JSON with no private names, for a bug report", options.as_json);
  add("snapshot", "Print one scrape and exit", Command::snapshot);
  add("metrics", "List all metrics", Command::metrics);
  add("health-rules", "List the rules by which GPUs are judged", Command::health_rules);
  add("healthcheck", "Exit with 0 if the exporter with these settings answers",
      Command::healthcheck);
  for (const Collector& collector : collectors.list()) {
    for (const Task& task : collector.tasks) {
      if (!task.help.empty())
        commands.push_back({task.name, task.help, Command::task, {}, collector.name});
    }
  }
  return commands;
}

void declare_policy(Flags& flags, Policy& policy) {
  flags.duration("sample.interval", "Time between samples, 10ms to 1m", policy.tick_interval,
                 shortest_tick, longest_tick);
  flags.count("workloads.max-groups", "Workloads per GPU; the rest count as (other)",
              policy.max_groups);
  flags.count("health.expected-gpus", "With fewer GPUs, the host has failed", policy.expected_gpus);
}

std::string help_for(const CLI::App& app, const std::deque<Subcommand>& commands,
                     std::vector<Flag> flags, const std::vector<Flag>& more_flags, bool is_full) {
  std::vector<CommandHelp> listed;
  for (const Subcommand& command : commands) {
    listed.push_back({command.name, command.help, command.flags.all()});
    if (!is_full && app.got_subcommand(command.name)) return command_help(listed.back());
  }
  flags.insert(flags.end(), more_flags.begin(), more_flags.end());
  return is_full ? full_help(listed, flags) : short_help(listed, flags);
}

// A command reads only what it shows, since anything else could make it wait.
void fit_collectors_to(Command command, Flags& flags) {
  const auto set = [&](std::initializer_list<const char*> names, const char* value) {
    for (const std::string name : names) {
      if (std::any_of(flags.all().begin(), flags.all().end(),
                      [&](const Flag& flag) { return flag.name == name; }))
        flags.set(name, value);
    }
  };
  if (command != Command::check && command != Command::top && command != Command::run) return;
  set({"collector.perfdata", "collector.xcode"}, "false");
  set({"workloads.enabled"}, command == Command::check ? "false" : "true");
  if (command == Command::top) set({"workloads.pid-label", "workloads.user-label"}, "true");
  if (command == Command::run)
    set({"collector.kubelet", "collector.batch", "collector.kmsg"}, "false");
}

// What follows "--" is never ours, and the parser would read meaning into its brackets and commas.
std::span<const char* const> own_part(std::span<const char* const> arguments) {
  return {arguments.begin(), std::find(arguments.begin(), arguments.end(), std::string_view("--"))};
}

}  // namespace

int failure_status(std::span<const char* const> arguments) {
  for (const std::string_view word : own_part(arguments)) {
    if (word == "check") return cannot_tell_status;
    if (word == "run") return wrapper_failure_status;
  }
  return EXIT_FAILURE;
}

std::variant<Options, Answer> parse_options(std::span<const char* const> arguments,
                                            Collectors& collectors) {
  Options options;
  std::vector<ListenAddress> addresses;
  std::string config_file;

  CLI::App app;
  app.set_version_flag("--version", fmt::format("gputally {}", version));
  app.set_help_all_flag("--help-all");
  app.fallthrough()->require_subcommand(0, 1);
  auto commands = declare_commands(options, collectors);
  for (Subcommand& command : commands) {
    CLI::App* added = app.add_subcommand(command.name)->callback([&] {
      options.command = command.command;
      options.task_collector = command.task_collector;
      options.task = command.name;
    });
    add_to(*added, command.flags);
  }
  Flags flags;
  flags.text("config.file", "PATH", "TOML file whose keys are these flags' names", config_file);
  declare_web(flags, options, addresses);
  declare_log(flags, options.log);
  declare_policy(flags, options.policy);
  add_to(app, flags);
  add_to(app, collectors.flags());
  app.get_option("--config.file")->configurable(false);

  const auto own = own_part(arguments);
  const auto rest = arguments.subspan(std::min(own.size() + 1, arguments.size()));
  constexpr const char* run_usage =
      "put the command after --, as in: gputally run -- python3 train.py";
  try {
    app.parse(static_cast<int>(own.size()), own.data());
  } catch (const CLI::CallForHelp&) {
    return Answer{help_for(app, commands, flags.all(), collectors.flags().all(), false)};
  } catch (const CLI::CallForAllHelp&) {
    return Answer{help_for(app, commands, flags.all(), collectors.flags().all(), true)};
  } catch (const CLI::CallForVersion& call) {
    return Answer{std::string(call.what()) + "\n"};
  } catch (const CLI::ExtrasError& error) {
    if (!app.got_subcommand("run") || !rest.empty()) throw;
    throw std::runtime_error(fmt::format("{}; {}", error.what(), run_usage));
  }
  if (rest.empty() == (options.command == Command::run))
    throw std::runtime_error(rest.empty() ? run_usage : "only run takes words after --");
  options.run.words.assign(rest.begin(), rest.end());
  if (!config_file.empty()) apply_file(to_path(config_file), app);
  fit_collectors_to(options.command, collectors.flags());
  if (!addresses.empty()) options.listen_addresses = addresses;
  return options;
}

}  // namespace gputally
