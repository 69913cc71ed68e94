#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <cstdio>

#include "host/caught_signals.h"
#include "host/terminal.h"

namespace gputally {

std::optional<TerminalSize> terminal_size() {
  winsize size{};
  if (::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0) return std::nullopt;
  return {{size.ws_col, size.ws_row}};
}

bool is_input_a_terminal() { return ::isatty(STDIN_FILENO) == 1; }

struct FullScreen::State {
  static void set(const termios& mode, std::string_view codes) {
    ::tcsetattr(STDIN_FILENO, TCSANOW, &mode);
    std::fwrite(codes.data(), 1, codes.size(), stdout);
    std::fflush(stdout);
  }

  void enter() const {
    termios raw = usual_mode;
    raw.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
    raw.c_cc[VMIN] = 1;
    set(raw, enter_codes);
  }
  void leave() const { set(usual_mode, leave_codes); }

  CaughtSignals signals{SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGWINCH, SIGTSTP};
  termios usual_mode{};
};

FullScreen::FullScreen() : state_(std::make_unique<State>()) {
  ::tcgetattr(STDIN_FILENO, &state_->usual_mode);
  state_->enter();
}

FullScreen::~FullScreen() { state_->leave(); }

std::optional<std::string> FullScreen::wait_for_keys(Instant deadline) {
  const auto [signal, has_input] = state_->signals.wait(STDIN_FILENO, deadline);
  if (signal == SIGTSTP) {
    state_->leave();
    std::raise(SIGSTOP);
    state_->enter();
  } else if (signal != 0 && signal != SIGWINCH) {
    return std::nullopt;
  }
  if (signal != 0 || !has_input) return "";
  std::array<char, 256> keys{};
  const auto count = ::read(STDIN_FILENO, keys.data(), keys.size());
  if (count <= 0) return std::nullopt;
  return std::string(keys.data(), static_cast<std::size_t>(count));
}

}  // namespace gputally
