// How the operating system starts and stops us. The thread of `program` only.
#pragma once

#include <functional>

namespace gputally {

// Calls `program`, as a service where Windows' service manager started us. Returns its status.
int run_program(const std::function<int()>& program);

// Runs no destructors, so it is safe while a thread is stuck in a driver.
[[noreturn]] void exit_now(int status);

#ifdef _WIN32
bool is_service();
#endif

// Call before any thread starts, so that all of them inherit the signal mask.
void catch_stop_requests();

void wait_for_stop_request();

}  // namespace gputally
