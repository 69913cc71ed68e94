#include "cli/options.h"

#include <set>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "cli/config_file.h"
#include "cli/duration.h"
#include "host/text.h"
#include "http/routes.h"

namespace gputally {

const char* const version = GPUTALLY_VERSION;

namespace {

std::string variable_for(std::string name) {
  for (char& c : name) c = c == '.' || c == '-' ? '_' : static_cast<char>(std::toupper(c));
  return "GPUTALLY_" + name;
}

// Declares flags so that each also has a variable, and names itself in its errors.
class Flags {
 public:
  explicit Flags(CLI::App& app) : app_(app) {}

  // `take` throws std::invalid_argument for a bad value.
  CLI::Option* value(const std::string& name, const std::string& type, const std::string& help,
                     const std::function<void(const std::string&)>& take) {
    const auto take_all = [name, take](const CLI::results_t& values) {
      try {
        for (const auto& value : values) take(value);
      } catch (const std::invalid_argument& error) {
        throw CLI::ValidationError("--" + name, error.what());
      }
      return true;
    };
    return app_.add_option("--" + name, CLI::callback_t(take_all), help)
        ->type_name(type)
        ->envname(variable_for(name));
  }

  void path(const std::string& name, const std::string& help, Path& target) {
    value(name, "PATH", help, [&target](const std::string& text) {
      if (!is_present(to_path(text))) {
        throw std::invalid_argument(fmt::format("'{}': {}", text, last_error().message()));
      }
      target = to_path(text);
    })->default_str(target.string());
  }

  void count(const std::string& name, const std::string& help, std::size_t& target) {
    value(name, "COUNT", help, [&target](const std::string& text) {
      const auto number = parse_integer<std::size_t>(text);
      if (!number || *number > 10000)
        throw std::invalid_argument(fmt::format("'{}' is not a number from 0 to 10000", text));
      target = *number;
    })->default_str(std::to_string(target));
  }

  void toggle(const std::string& name, const std::string& help, bool& target) {
    app_.add_flag(fmt::format("--{0},!--no-{0}", name), target, help)->envname(variable_for(name));
  }

 private:
  CLI::App& app_;
};

void declare_web(Flags& flags, Options& options, std::vector<ListenAddress>& addresses) {
  flags
      .value("web.listen-address", "HOST:PORT",
             "Where to listen; repeatable. :PORT is every interface",
             [&](const std::string& text) { addresses.push_back(parse_listen_address(text)); })
      ->take_all()
      ->delimiter(',')
      ->default_str(options.listen_addresses.front().text());
  flags
      .value("web.telemetry-path", "PATH", "Where to serve the metrics",
             [&](const std::string& text) {
               check_metrics_path(text);
               options.metrics_path = text;
             })
      ->default_str(options.metrics_path);
  flags.path("web.config.file", "TLS and passwords, in the format of Prometheus's exporter-toolkit",
             options.web_config);
}

void declare_collectors(Flags& flags, CollectorSettings& settings) {
  for (const auto& collector : collectors()) {
    const std::string name(collector.name);
    flags.toggle("collector." + name, std::string(collector.description),
                 settings.enabled[name] = collector.is_on_by_default);
  }
  flags
      .value("nvml.library", "PATH", "NVIDIA's management library",
             [&](const std::string& text) { settings.nvml_library = text; })
      ->default_str(settings.nvml_library);
  flags.path("ioreport.root", "The folder under which Apple's libraries are",
             settings.ioreport_root);
  flags.path("wddm.libraries", "A folder to take gdi32.dll, pdh.dll and atiadlxx.dll from",
             settings.wddm_libraries);
  flags.toggle("demo", "Serve a simulated machine instead of this one", settings.demo);
  flags.path("path.sysfs", "Where sysfs is mounted", settings.roots.sysfs);
  flags.path("path.procfs", "Where procfs is mounted", settings.roots.procfs);
  flags.path("path.devfs", "Where the device nodes are", settings.roots.devfs);
  flags.path("path.logs", "Where the kubelet's logs are, whose file names name pods",
             settings.roots.logs);
  flags.path("path.pci-ids", "The pci.ids database", settings.pci_databases.pci_ids.front());
  flags.path("path.amdgpu-ids", "The amdgpu.ids database", settings.pci_databases.amdgpu_ids);
}

void declare_xcode(Flags& flags, xcode::Settings& settings) {
  flags.path("xcode.profiles", "Folder of Xcode GPU profiles and Counters exports",
             settings.profiles);
  flags.toggle("xcode.traces", "Also read shader traces, with Xcode's own library",
               settings.reads_traces);
  flags.path("xcode.trace-library", "Xcode's GTShaderProfiler", settings.trace_library);
  flags
      .value("xcode.trace-timeout", "DURATION", "Time limit for one profile's traces",
             [&](const std::string& text) {
               settings.trace_timeout = parse_duration(text, Seconds{0.1}, Seconds{3600});
             })
      ->default_str("1m");
}

void declare_workloads(Flags& flags, WorkloadSettings& settings, Policy& policy) {
  flags.toggle("workloads.enabled", "Export use per process, container, pod and job",
               settings.enabled);
  flags.toggle("workloads.pid-label", "Give each process its own series", settings.pid_label);
  flags.toggle("workloads.user-label", "Add the user's name", settings.user_label);
  flags.count("workloads.max-groups", "Workloads per GPU; the rest count as (other)",
              policy.max_groups);
}

void declare_applications(Flags& flags, CollectorSettings& settings) {
  perfdata::Settings& perfdata = settings.perfdata;
  flags
      .value("perfdata.string", "NAME", "An application's string counter to export; repeatable",
             [&](const std::string& text) { perfdata.strings.insert(text); })
      ->take_all()
      ->delimiter(',');
  flags.count("perfdata.max-processes", "JVMs and other publishers to read",
              perfdata.max_processes);
  flags.count("perfdata.max-counters", "An application's own counters, per process",
              perfdata.max_counters);
  flags.value("intel_gl.query", "NAME", "The global GL query to sample",
              [&](const std::string& text) { settings.gl_query = text; });
}

void declare_log(Flags& flags, LogSettings& log) {
  flags
      .value("log.level", "LEVEL", "debug, info, warn or error",
             [&](const std::string& text) { log.level = parse_log_level(text); })
      ->default_str("info");
  flags
      .value("log.format", "FORMAT", "logfmt or json",
             [&](const std::string& text) { log.format = parse_log_format(text); })
      ->default_str("logfmt");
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

std::variant<Options, Answer> parse_options(std::span<const char* const> arguments) {
  Options options;
  std::vector<ListenAddress> addresses;
  Path config_file;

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
  command("healthcheck", "Exit with 0 if the exporter with these settings answers",
          Command::healthcheck);
  command("metrics", "Print the list of all metrics and exit", Command::metrics);

  command("gl-counters", "List the GPU's GL_INTEL_performance_query counters and exit",
          Command::gl_counters);
  // The xcode collector's child process.
  CLI::App* child = command("shader-trace", "", Command::shader_trace)->group("");
  child->add_option("generation", options.trace_job.generation)->required();
  child->add_option("files", options.trace_job.files)->required();

  Flags flags(app);
  flags
      .value("config.file", "PATH", "TOML file whose keys are these flags' names",
             [&](const std::string& text) { config_file = to_path(text); })
      ->configurable(false);
  declare_web(flags, options, addresses);
  flags
      .value("sample.interval", "DURATION", "Time between background samples, 10ms to 1m",
             [&](const std::string& text) {
               options.policy.tick_interval = parse_duration(text, shortest_tick, longest_tick);
             })
      ->default_str("1s");
  declare_collectors(flags, options.collectors);
  declare_xcode(flags, options.collectors.xcode);
  declare_workloads(flags, options.collectors.workloads, options.policy);
  declare_applications(flags, options.collectors);
  declare_log(flags, options.log);

  try {
    app.parse(static_cast<int>(arguments.size()), arguments.data());
  } catch (const CLI::CallForHelp&) {
    app.clear();
    return Answer{app.help()};
  } catch (const CLI::CallForVersion& call) {
    return Answer{std::string(call.what()) + "\n"};
  }
  if (!config_file.empty()) apply_file(config_file, app);
  if (!addresses.empty()) options.listen_addresses = addresses;
  return options;
}

}  // namespace gputally
