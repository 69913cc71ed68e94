#include "cli/commands.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <future>

#include "cli/exporter.h"
#include "cli/run_command.h"
#include "cli/top_command.h"
#include "helper/task.h"
#include "host/log.h"
#include "host/process.h"
#include "host/signals.h"
#include "host/thread.h"
#include "http/health_check.h"
#include "http/security/security.h"
#include "http/server.h"
#include "outputs/check/check.h"
#include "outputs/check/rules_table.h"
#include "outputs/doctor/doctor.h"
#include "outputs/prometheus/reference.h"
#include "outputs/status/status_page.h"

namespace gputally {
namespace {

constexpr Seconds longest_stop{0.6};
constexpr Seconds longest_task{60};

// Running destructors under a stuck thread is not safe, and waiting for it may take for ever.
void stop_or_exit(
    Runtime& runtime, const std::function<void()>& stop_rest = [] {}) try {
  auto stopped = std::async(std::launch::async, [&] {
    name_this_thread("stop");
    const bool all_ended = runtime.stop(longest_stop);
    stop_rest();
    return all_ended;
  });
  if (stopped.wait_for(longest_stop) != std::future_status::ready || !stopped.get()) {
    exit_now(EXIT_SUCCESS);
  }
} catch (const std::system_error&) {  // a limit on tasks
  exit_now(EXIT_SUCCESS);
}

void serve(const Options& options, const Collectors& collectors) {
  if (constexpr int fewest = 48; descriptor_limit() < fewest)
    throw std::runtime_error(
        fmt::format("the limit on open files is {}; raise it to {} or more (ulimit -n)",
                    descriptor_limit(), fewest));
  catch_stop_requests();
  const auto guard = options.web_config.empty() ? nullptr : load_guard(options.web_config);
  void* const tls = guard ? guard->tls_context() : nullptr;
  Exporter exporter(options.policy, collectors);
  const Routes routes(
      {.metrics_path = options.metrics_path,
       .scrape =
           [&](Format format, std::optional<Seconds> patience, std::optional<Instant> last_view) {
             return exporter.page(format, patience.value_or(read_deadline), last_view);
           },
       .is_ready = [&] { return exporter.runtime().is_ready(); },
       .status_page =
           [&] {
             return status_page(exporter.look(), exporter.host_name(), options.metrics_path);
           }});
  const auto requests = [&](int status) -> prometheus::Counter& {
    return exporter.own_metrics().counter("gputally_http_requests_total", std::to_string(status));
  };
  prometheus::Counter& successes = requests(200);
  const Handler route = [&](const Request& request) { return routes.answer(request); };
  auto server =
      std::make_unique<Server>(options.listen_addresses, tls, [&](const Request& request) {
        Response response = guard ? guard->answer(request, route) : route(request);
        (response.status == 200 ? successes : requests(response.status)).Increment();
        return response;
      });
  for (const auto& address : server->addresses()) {
    log_line(LogLevel::info, "gputally {} listening on {}://{}{}", version,
             tls == nullptr ? "http" : "https", address.text(), options.metrics_path);
  }

  give_back_memory();  // of reading the flags
  wait_for_stop_request();
  stop_or_exit(exporter.runtime(), [&] {
    log_line(LogLevel::info, "stopping");
    server.reset();
  });
}

void healthcheck(const Options& options) {
  check_health(options.listen_addresses.front(),
               !options.web_config.empty() && asks_for_tls(options.web_config));
}

void snapshot(const Options& options, const Collectors& collectors) {
  Exporter exporter(options.policy, collectors);
  exporter.prime();
  print(exporter.page(Format::text, read_deadline).text);
  stop_or_exit(exporter.runtime());
}

void doctor(const Options& options, const Collectors& collectors) {
  Exporter exporter(options.policy, collectors);
  exporter.prime();
  const View view = exporter.look();
  print(options.as_json ? doctor_json(view, version) : doctor_text(view));
  stop_or_exit(exporter.runtime());
}

// It does not wait for its threads, one of which may be stuck. Helpers end with it.
void check(const Options& options, const Collectors& collectors) {
  constexpr Seconds patience{4};
  Exporter exporter(options.policy, collectors);
  const bool is_complete = exporter.runtime().wait_until_primed(patience);
  const auto report = check_report(exporter.runtime().last_view(), is_complete, options.as_json);
  print(report.text);
  exit_now(report.status);
}

void run_task(const Options& options, const Collectors& collectors) {
  HelperTask task(collectors.make_context(true).launcher, options.task_collector, {options.task},
                  longest_task);
  const auto outcome = task.wait_until(Instant::max()).value();
  if (outcome.failure) throw std::runtime_error(outcome.text);
  print(outcome.text);
}

}  // namespace

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(last_error(), "cannot write to standard output");
  }
}

void carry_out(const Options& options, const Collectors& collectors) {
  // Their reports say it all.
  const std::array quiet{Command::top, Command::run, Command::doctor, Command::check};
  const bool is_quiet = options.log.level != LogLevel::debug &&
                        std::find(quiet.begin(), quiet.end(), options.command) != quiet.end();
  if (is_quiet) log_sink = nullptr;
  if (options.command != Command::run) tune_process();  // which a command must not inherit
  switch (options.command) {
    case Command::top: top(options, collectors);
    case Command::run: run_and_report(options, collectors);
    case Command::serve: return serve(options, collectors);
    case Command::snapshot: return snapshot(options, collectors);
    case Command::doctor: return doctor(options, collectors);
    case Command::check: return check(options, collectors);
    case Command::health_rules: return print(health_rules_table());
    case Command::healthcheck: return healthcheck(options);
    case Command::task: return run_task(options, collectors);
    case Command::metrics: return print(metrics_reference());
  }
}

}  // namespace gputally
