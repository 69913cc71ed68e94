#include <cstdlib>

#include "cli/commands.h"
#include "host/log.h"
#include "host/process.h"
#include "host/signals.h"

int main(int argc, char** argv) {
  using namespace gputally;
  tune_process();
  return run_program([&] {
    try {
      start_logging({});
      const auto parsed = parse_options({argv, static_cast<std::size_t>(argc)});
      if (const auto* options = std::get_if<Options>(&parsed)) {
        start_logging(options->log);
        run_command(*options);
      } else {
        print(std::get<Answer>(parsed).text);
      }
      return EXIT_SUCCESS;
    } catch (const std::exception& error) {
      log_line(LogLevel::error, "{}", error.what());
      exit_now(EXIT_FAILURE);
    }
  });
}
