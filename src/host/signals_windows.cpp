#include <array>
#include <cstdlib>

#include "host/signals.h"
#include "host/win32.h"

namespace gputally {
namespace {

// Windows calls back with no context.
const std::function<int()>* service_program = nullptr;
SERVICE_STATUS_HANDLE service = nullptr;

HANDLE stop_event() {
  static HANDLE event = ::CreateEventW(nullptr, TRUE, FALSE, nullptr);
  return event;
}

void report_state(DWORD state, int exit_status = 0) {
  if (service == nullptr) return;
  constexpr DWORD stop_controls = SERVICE_ACCEPT_STOP | SERVICE_ACCEPT_SHUTDOWN;
  SERVICE_STATUS status{
      .dwServiceType = SERVICE_WIN32_OWN_PROCESS,
      .dwCurrentState = state,
      .dwControlsAccepted = state == SERVICE_RUNNING ? stop_controls : 0,
      .dwWin32ExitCode = exit_status == 0 ? DWORD{NO_ERROR} : DWORD{ERROR_SERVICE_SPECIFIC_ERROR},
      .dwServiceSpecificExitCode = static_cast<DWORD>(exit_status),
      .dwWaitHint = 10000};
  ::SetServiceStatus(service, &status);
}

void WINAPI on_service_control(DWORD control) {
  if (control != SERVICE_CONTROL_STOP && control != SERVICE_CONTROL_SHUTDOWN) return;
  report_state(SERVICE_STOP_PENDING);
  ::SetEvent(stop_event());
}

void WINAPI service_main(DWORD /*count*/, wchar_t** /*arguments*/) {
  service = ::RegisterServiceCtrlHandlerW(L"", on_service_control);
  report_state(SERVICE_START_PENDING);
  exit_now((*service_program)());
}

BOOL WINAPI on_console_event(DWORD event) {
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) return FALSE;
  return ::SetEvent(stop_event());
}

}  // namespace

int run_program(const std::function<int()>& program) {
  service_program = &program;
  std::wstring unnamed;
  const std::array<SERVICE_TABLE_ENTRYW, 2> services{{{unnamed.data(), service_main}, {}}};
  // It fails in a console; under Wine, only after 10 s.
  return ::StartServiceCtrlDispatcherW(services.data()) ? EXIT_SUCCESS : program();
}

bool is_service() { return service != nullptr; }

// ExitProcess would call into each library, which a stuck thread may hold.
void exit_now(int status) {
  report_state(SERVICE_STOPPED, status);
  ::TerminateProcess(::GetCurrentProcess(), static_cast<UINT>(status));
  std::_Exit(status);
}

void catch_stop_requests() { ::SetConsoleCtrlHandler(on_console_event, TRUE); }

// Only now is the port bound, so that "net start" fails where it cannot be.
void wait_for_stop_request() {
  report_state(SERVICE_RUNNING);
  ::WaitForSingleObject(stop_event(), INFINITE);
}

}  // namespace gputally
