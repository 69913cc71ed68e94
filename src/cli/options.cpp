#include "cli/options.h"

#include <set>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "cli/config_file.h"
#include "host/text.h"
#include "http/routes.h"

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

// Each also gets a variable, and names itself in its errors.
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
      option->type_name(flag.type)->default_str(flag.default_text);
    }
    option->envname(variable_for(flag.name));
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
  flags.path("web.config.file", "TLS and passwords, in the format of Prometheus's exporter-toolkit",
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

}  // namespace

std::variant<Options, Answer> parse_options(std::span<const char* const> arguments,
                                            Collectors& collectors) {
  Options options;
  std::vector<ListenAddress> addresses;
  std::string config_file;

  CLI::App app("Prometheus exporter for GPUs. With no command, it serves /metrics.", "gputally");
  app.set_version_flag("--version", fmt::format("gputally {}", version));
  app.fallthrough()->require_subcommand(0, 1);
  app.get_formatter()->column_width(42);
  const auto command = [&](const std::string& name, const std::string& help, Command value) {
    CLI::App* added = app.add_subcommand(name, help);
    added->callback([&options, value] { options.command = value; })
        ->set_help_flag();  // so that --help after a command lists the flags too
    return added;
  };
  command("snapshot", "Print one scrape and exit", Command::snapshot);
  command("doctor",
          "Say what was found, what is missing, why, and the cure; --json for bug reports",
          Command::doctor)
      ->add_flag("--json", options.as_json);
  command("check",
          "Say whether the GPUs are well, and exit with 0 (ok), 1 (degraded), 2 (failed) or 3 "
          "(cannot tell)",
          Command::check)
      ->add_flag("--json", options.as_json);
  command("health-rules", "Print the rules by which GPUs are judged", Command::health_rules);
  command("healthcheck", "Exit with 0 if the exporter with these settings answers",
          Command::healthcheck);
  command("metrics", "Print the list of all metrics and exit", Command::metrics);
  for (const Collector& collector : collectors.list()) {
    for (const Task& task : collector.tasks) {
      if (task.help.empty()) continue;
      command(task.name, task.help, Command::task)->parse_complete_callback([&] {
        options.task_collector = collector.name;
        options.task = task.name;
      });
    }
  }

  Flags flags;
  flags.text("config.file", "PATH", "TOML file whose keys are these flags' names", config_file);
  declare_web(flags, options, addresses);
  declare_log(flags, options.log);
  flags.duration("sample.interval", "Time between background samples, 10ms to 1m",
                 options.policy.tick_interval, shortest_tick, longest_tick);
  flags.count("workloads.max-groups", "Workloads per GPU; the rest count as (other)",
              options.policy.max_groups);
  flags.count("health.expected-gpus", "With fewer GPUs than this, the host has failed",
              options.policy.expected_gpus);
  add_to(app, flags);
  add_to(app, collectors.flags());
  app.get_option("--config.file")->configurable(false);

  try {
    app.parse(static_cast<int>(arguments.size()), arguments.data());
  } catch (const CLI::CallForHelp&) {
    app.clear();
    return Answer{app.help()};
  } catch (const CLI::CallForVersion& call) {
    return Answer{std::string(call.what()) + "\n"};
  }
  if (!config_file.empty()) apply_file(to_path(config_file), app);
  if (options.command == Command::check) {  // these say nothing of health, and could make it wait
    for (const char* name : {"workloads.enabled", "collector.perfdata", "collector.xcode"})
      collectors.flags().set(name, "false");
  }
  if (!addresses.empty()) options.listen_addresses = addresses;
  return options;
}

}  // namespace gputally
