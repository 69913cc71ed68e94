#include "cli/commands.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <thread>

#include "cli/exporter.h"
#include "exposition/reference.h"
#include "host/log.h"
#include "host/signals.h"
#include "http/health_check.h"
#include "http/server.h"
#include "report/doctor.h"
#include "report/status_page.h"
#include "security/security.h"

namespace gputally {
namespace {

constexpr Seconds longest_stop{0.6};

void hint_if_no_gpu(Sampler& sampler) {
  if (sampler.wait_for_discovery(after(Clock::now(), longest_discovery)) && !sampler.has_gpus()) {
    log_line(LogLevel::warn, "no GPU found; run with --demo to see a simulated machine");
  }
}

// Running destructors under a stuck thread is not safe, and waiting for it may take for ever.
void stop_or_exit(
    Sampler& sampler, const std::function<void()>& stop_rest = [] {}) {
  auto stopped = std::async(std::launch::async, [&] {
    const bool all_ended = sampler.stop(longest_stop);
    stop_rest();
    return all_ended;
  });
  if (stopped.wait_for(longest_stop) != std::future_status::ready || !stopped.get()) {
    exit_now(EXIT_SUCCESS);
  }
}

void serve(const Options& options) {
  catch_stop_requests();
  const auto guard = options.web_config.empty() ? nullptr : load_guard(options.web_config);
  void* const tls = guard ? guard->tls_context() : nullptr;
  Exporter exporter(options);
  const Routes routes(
      {.metrics_path = options.metrics_path,
       .scrape =
           [&](Format format, std::optional<Seconds> patience) {
             return exporter.page(format, patience.value_or(read_deadline));
           },
       .is_ready = [&] { return exporter.sampler().is_ready(); },
       .status_page = [&] { return status_page(exporter.sampler(), options.metrics_path); }});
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
  std::thread hint([&] { hint_if_no_gpu(exporter.sampler()); });

  wait_for_stop_request();
  stop_or_exit(exporter.sampler(), [&] {
    log_line(LogLevel::info, "stopping");
    hint.join();
    server.reset();
  });
}

void healthcheck(const Options& options) {
  check_health(options.listen_addresses.front(),
               !options.web_config.empty() && asks_for_tls(options.web_config));
}

// Values that come from counters need two readings.
void prime(Sampler& sampler, const Policy& policy) {
  hint_if_no_gpu(sampler);
  sampler.wait_for_first_readings();
  if (sampler.has_gpus()) {
    std::this_thread::sleep_for(
        std::clamp(policy.tick_interval, Worker::freshness + Seconds{0.05}, Seconds{1}));
  }
}

void snapshot(const Options& options) {
  Exporter exporter(options);
  prime(exporter.sampler(), options.policy);
  print(exporter.page(Format::text, read_deadline));
  stop_or_exit(exporter.sampler());
}

void doctor(const Options& options) {
  if (options.log.level != LogLevel::debug) log_sink = nullptr;  // the report says it all
  Exporter exporter(options);
  prime(exporter.sampler(), options.policy);
  Diagnosis diagnosis = diagnose(exporter.sampler());
  if (!is_macos && !is_windows && !options.collectors.demo) {
    if (auto finding = diagnose_procfs(options.collectors.roots.procfs))
      diagnosis.host.push_back(std::move(*finding));
  }
  print(options.as_json ? doctor_json(diagnosis, version) : doctor_text(diagnosis));
  stop_or_exit(exporter.sampler());
}

}  // namespace

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(last_error(), "cannot write to standard output");
  }
}

void run_command(const Options& options) {
  switch (options.command) {
    case Command::serve: return serve(options);
    case Command::snapshot: return snapshot(options);
    case Command::doctor: return doctor(options);
    case Command::healthcheck: return healthcheck(options);
    case Command::shader_trace:
      return print(xcode::analyze_traces(options.collectors.xcode, options.trace_job));
    case Command::gl_counters: return print(describe_gl_counters());
    case Command::metrics: return print(metrics_reference());
  }
}

}  // namespace gputally
