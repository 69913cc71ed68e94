// Threads with names, which `top -H` and debuggers show. Any thread.
#pragma once

#include <pthread.h>

#include <string>
#include <thread>

namespace gputally {

// Linux keeps 15 bytes of it.
inline void name_this_thread(const std::string& name) {
#ifdef __APPLE__
  ::pthread_setname_np(name.c_str());
#else
  ::pthread_setname_np(::pthread_self(), name.substr(0, 15).c_str());
#endif
}

// It is never joined, since it may get stuck in a driver. Throws std::system_error.
template <class Work>
void start_thread(std::string name, Work work) {
  std::thread([name = std::move(name), work = std::move(work)]() mutable {
    name_this_thread(name);
    work();
  }).detach();
}

}  // namespace gputally
