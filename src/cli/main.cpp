#include <algorithm>
#include <cstdlib>

#include "cli/commands.h"
#include "collectors/exporter_only.h"
#include "host/log.h"
#include "host/process.h"
#include "host/signals.h"
#include "outputs/check/check.h"
#include "runtime/helper_main.h"

int main(int argc, char** argv) {
  using namespace gputally;
  tune_process();
  const std::span<const char* const> arguments(argv, static_cast<std::size_t>(argc));
  Collectors collectors(declare_exporter_only);
  if (is_helper(arguments)) {
    run_helper(arguments,
               {[&](const Briefing& briefing) { return collectors.make_source(briefing); },
                [&](const Briefing& briefing) { return collectors.run_task(briefing); }});
  }
  return run_program([&] {
    try {
      start_logging({});
      const auto parsed = parse_options(arguments, collectors);
      if (const auto* options = std::get_if<Options>(&parsed)) {
        start_logging(options->log);
        run_command(*options, collectors);
      } else {
        print(std::get<Answer>(parsed).text);
      }
      return EXIT_SUCCESS;
    } catch (const std::exception& error) {
      log_line(LogLevel::error, "{}", error.what());
      // From `check`, 1 would mean a degraded GPU.
      const bool is_check = std::find(arguments.begin(), arguments.end(),
                                      std::string_view("check")) != arguments.end();
      exit_now(is_check ? cannot_tell_status : EXIT_FAILURE);
    }
  });
}
