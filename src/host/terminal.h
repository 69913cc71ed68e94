// The terminal on standard input and output. One thread.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "host/time.h"

namespace gputally {

struct TerminalSize {
  std::size_t columns = 0;
  std::size_t rows = 0;
};

// Empty where standard output is no terminal. Zero is for a terminal that does not know.
std::optional<TerminalSize> terminal_size();
bool is_input_a_terminal();

// While it exists, keys come one by one and unechoed, and the terminal shows its second screen.
// Make it before any thread starts.
class FullScreen {
 public:
  FullScreen();
  FullScreen(const FullScreen&) = delete;
  FullScreen& operator=(const FullScreen&) = delete;
  ~FullScreen();

  // The bytes typed. They are none at the deadline, or when the screen must be drawn again.
  // Gives nothing when the program is to end.
  std::optional<std::string> wait_for_keys(Instant deadline);

 private:
  // These also hide the cursor, and keep a long line from wrapping.
  static constexpr std::string_view enter_codes = "\x1b[?1049h\x1b[?25l\x1b[?7l";
  static constexpr std::string_view leave_codes = "\x1b[?7h\x1b[?25h\x1b[?1049l";

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gputally
