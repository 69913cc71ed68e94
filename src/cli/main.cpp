#include <cstdlib>

#include "cli/commands.h"
#include "collectors/exporter_only.h"
#include "host/log.h"
#include "host/process.h"
#include "host/signals.h"
#include "runtime/helper_main.h"

int main(int argc, char** argv) {
  using namespace gputally;
  const std::span<const char* const> arguments(argv, static_cast<std::size_t>(argc));
  Collectors collectors(declare_exporter_only);
  if (is_helper(arguments)) {
    tune_process();
    run_helper(arguments,
               {[&](const Briefing& briefing) { return collectors.make_source(briefing); },
                [&](const Briefing& briefing) { return collectors.run_task(briefing); }});
  }
  return run_program([&] {
    LogSettings log;
    try {
      start_logging(log);
      const auto parsed = parse_options(arguments, collectors);
      if (const auto* options = std::get_if<Options>(&parsed)) {
        start_logging(log = options->log);
        carry_out(*options, collectors);
      } else {
        print(std::get<Answer>(parsed).text);
      }
      return EXIT_SUCCESS;
    } catch (const std::exception& error) {
      if (log_sink == nullptr) start_logging(log);
      log_line(LogLevel::error, "{}", error.what());
      exit_now(failure_status(arguments));
    }
  });
}
