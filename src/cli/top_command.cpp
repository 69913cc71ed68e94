#include "cli/top_command.h"

#include <cstdlib>
#include <thread>

#include "cli/commands.h"
#include "cli/exporter.h"
#include "host/signals.h"
#include "host/text.h"
#include "outputs/top/pager.h"

namespace gputally {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets one
  return value == nullptr ? "" : value;
}

bool wants_colour() { return variable("NO_COLOR").empty() && variable("TERM") != "dumb"; }

TerminalSize size_or_usual(TerminalSize size) {
  return size.columns == 0 || size.rows == 0 ? TerminalSize{80, 24} : size;
}

// Each process has a line of its own, and one that has ended keeps its place for a while.
Policy policy_for_top(Policy policy) {
  policy.tick_interval = std::min(policy.tick_interval, Seconds{0.5});
  policy.max_groups = std::max<std::size_t>(policy.max_groups, 1024);
  return policy;
}

// A process's load is known once it has been read twice, some time apart.
View look_with_loads(Exporter& exporter) {
  const auto lacks_loads = [](const DeviceView& gpu) {
    const auto& window = gpu.trend.latest_window;
    return gpu.status == GpuStatus::up && gpu.sees_clients &&
           (!window || window->end - window->start < Seconds{0.5});
  };
  exporter.prime();
  for (const Instant deadline = after(Clock::now(), Seconds{2}); true;) {
    View view = exporter.look();
    if (std::none_of(view.gpus.begin(), view.gpus.end(), lacks_loads) || view.time > deadline)
      return view;
    std::this_thread::sleep_for(Seconds{0.25});
  }
}

// Into a pipe nothing is cut, unless the reader gives its width, as watch does.
void print_once(Exporter& exporter, const Selection& selection) {
  const auto size = terminal_size();
  const std::size_t width =
      size ? size_or_usual(*size).columns
           : parse_integer<std::size_t>(variable("COLUMNS")).value_or(1U << 16U);
  std::string text;
  for (const auto& line : listing(look_with_loads(exporter), exporter.host_name(), selection, width,
                                  size && !is_windows && wants_colour()))
    text += line + "\n";
  print(text);
}

void show_until_quit(Exporter& exporter, FullScreen& screen, const TopOptions& options) {
  Pager pager(options.selection);
  View view;
  for (std::optional<std::string> keys = ""; keys && pager.press(*keys);) {
    const bool is_ready = !view.gpus.empty() || exporter.runtime().wait_for_discovery(Seconds{0.1});
    if (is_ready && Clock::now() >= after(view.time, options.interval)) view = exporter.look();
    const TerminalSize size = size_or_usual(terminal_size().value_or(TerminalSize{}));
    const auto lines = is_ready ? listing(view, exporter.host_name(), pager.selection(),
                                          size.columns, wants_colour())
                                : std::vector<std::string>{"Looking for GPUs..."};
    print(pager.frame(lines, size, wants_colour()));
    keys = screen.wait_for_keys(after(view.time, options.interval));
  }
}

}  // namespace

void top(const Options& options, const Collectors& collectors) {
  std::optional<FullScreen> screen;
  if (!options.top.is_once && terminal_size() && is_input_a_terminal() &&
      variable("TERM") != "dumb")
    screen.emplace();
  Exporter exporter(policy_for_top(options.policy), collectors);
  if (screen) {
    show_until_quit(exporter, *screen, options.top);
  } else {
    print_once(exporter, options.top.selection);
  }
  screen.reset();
  exit_now(EXIT_SUCCESS);
}

}  // namespace gputally
