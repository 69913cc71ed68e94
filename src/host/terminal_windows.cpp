#include <array>
#include <cstdio>

#include "host/terminal.h"
#include "host/text.h"
#include "host/win32.h"

namespace gputally {

std::optional<TerminalSize> terminal_size() {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (::GetConsoleScreenBufferInfo(::GetStdHandle(STD_OUTPUT_HANDLE), &screen) == FALSE)
    return std::nullopt;
  const SMALL_RECT& window = screen.srWindow;
  return {{static_cast<std::size_t>(window.Right - window.Left + 1),
           static_cast<std::size_t>(window.Bottom - window.Top + 1)}};
}

bool is_input_a_terminal() {
  DWORD mode = 0;
  return ::GetConsoleMode(::GetStdHandle(STD_INPUT_HANDLE), &mode) != FALSE;
}

struct FullScreen::State {
  static void put(std::string_view codes) {
    std::fwrite(codes.data(), 1, codes.size(), stdout);
    std::fflush(stdout);
  }

  HANDLE input = ::GetStdHandle(STD_INPUT_HANDLE);
  HANDLE output = ::GetStdHandle(STD_OUTPUT_HANDLE);
  DWORD input_mode = 0;
  DWORD output_mode = 0;
  UINT code_page = ::GetConsoleOutputCP();
};

// Ctrl-C then comes as a key.
FullScreen::FullScreen() : state_(std::make_unique<State>()) {
  ::GetConsoleMode(state_->input, &state_->input_mode);
  ::GetConsoleMode(state_->output, &state_->output_mode);
  ::SetConsoleMode(state_->input, ENABLE_VIRTUAL_TERMINAL_INPUT | ENABLE_WINDOW_INPUT);
  ::SetConsoleMode(state_->output, state_->output_mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  ::SetConsoleOutputCP(CP_UTF8);
  State::put(enter_codes);
}

FullScreen::~FullScreen() {
  State::put(leave_codes);
  ::SetConsoleOutputCP(state_->code_page);
  ::SetConsoleMode(state_->output, state_->output_mode);
  ::SetConsoleMode(state_->input, state_->input_mode);
}

std::optional<std::string> FullScreen::wait_for_keys(Instant deadline) {
  const auto patience = static_cast<DWORD>(milliseconds_until(deadline));
  if (::WaitForSingleObject(state_->input, patience) == WAIT_TIMEOUT) return "";
  std::array<INPUT_RECORD, 64> records{};
  DWORD count = 0;
  if (::ReadConsoleInputW(state_->input, records.data(), records.size(), &count) == FALSE)
    return std::nullopt;
  std::u16string keys;
  for (const INPUT_RECORD& record : std::span(records).first(count)) {
    const KEY_EVENT_RECORD& key = record.Event.KeyEvent;
    if (record.EventType == KEY_EVENT && key.bKeyDown != FALSE && key.uChar.UnicodeChar != 0)
      keys += key.uChar.UnicodeChar;
  }
  return from_utf16(keys);
}

}  // namespace gputally
