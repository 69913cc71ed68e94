#include "cli/run_command.h"

#include <cstdio>
#include <fstream>
#include <thread>

#include "host/process.h"
#include "host/text.h"
#include "outputs/run/measurement.h"
#include "outputs/run/report.h"
#include "runtime/runtime.h"

namespace gputally {
namespace {

struct LiveBench {
  View scrape() { return runtime.scrape(); }
  View close_books() { return runtime.scrape({.closes_books = true}); }
  void pause(Seconds time) {
    if (runtime.has_gpus() && !ending.start_error) std::this_thread::sleep_for(time);
  }
  void start() { command.start(); }
  bool has_ended_within(Seconds time) {
    const auto result = command.wait_until(after(Clock::now(), time));
    if (result) ending = *result;
    return result.has_value();
  }

  Runtime& runtime;
  WrappedCommand& command;
  CommandEnding ending;
};

void write_file(const std::string& name, std::ios::openmode mode, const std::string& text) {
  if (name.empty()) return;
  std::ofstream file(to_path(name), mode | std::ios::binary);
  file << text << std::flush;
  if (!file) throw std::system_error(last_error(), "cannot write " + name);
}

void say(const std::string& text) {
  std::fputs(text.c_str(), stderr);
  std::fflush(stderr);  // Windows buffers it
}

void complain(const std::string& text) { say("gputally: " + printable(text) + "\n"); }

}  // namespace

void run_and_report(const Options& options, const Collectors& collectors) {
  constexpr Seconds longest_start{15};
  const auto command = std::make_shared<WrappedCommand>(options.run.words);
  tune_process();
  write_file(options.run.json_file, std::ios::app, "");  // to fail before the work, and not after
  const Context context = collectors.make_context(
      true, [command](const Path& procfs, Pid pid) { return command->includes(procfs, pid); });
  Runtime runtime(collectors.enabled_sources(context), policy_for_run(options.policy),
                  context.processes, context.launcher);
  runtime.wait_until_primed(longest_start);

  LiveBench bench{runtime, *command};
  auto gpus = measure_run(bench);
  const RunReport report{bench.ending, std::move(gpus)};
  if (const std::error_code error = report.ending.start_error) {
    complain(fmt::format("cannot run {}: {}", options.run.words.front(), error.message()));
  } else {
    say(report_text(report));
  }
  try {
    write_file(options.run.json_file, std::ios::trunc, report_json(report));
  } catch (const std::system_error& error) {
    if (report.ending.status == 0) throw;
    complain(error.what());
  }
  exit_as(report.ending);
}

}  // namespace gputally
