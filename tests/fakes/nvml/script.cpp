#include "tests/fakes/nvml/script.h"

#include <sys/stat.h>
#ifdef _WIN32
#include <windows.h>
#endif

#include <chrono>
#include <csignal>
#include <fstream>
#include <list>
#include <map>
#include <mutex>
#include <sstream>
#include <thread>
#include <utility>

namespace fake {
namespace {

struct Line {
  Answer answer;
  bool hangs = false;
  double delay = 0;
  double rate = 0;
  std::size_t leak = 0;
};

std::string script_path() {
  const char* path = std::getenv("FAKE_NVML");  // NOLINT(concurrency-mt-unsafe): nothing sets it
  return path == nullptr ? "" : path;
}

Line parse_line(std::istringstream& words) {
  Line line;
  if (words >> std::ws; words.str().find(" slow ") != std::string::npos)
    words.ignore(4) >> line.delay >> std::ws;
  if (words.str().find(" leak ") != std::string::npos) words.ignore(4) >> line.leak >> std::ws;
  std::getline(words, line.answer.text);
  const std::string& text = line.answer.text;
  line.hangs = text == "hang";
  if (text.starts_with("rate ")) line.rate = std::stod(text.substr(5));
  line.answer.status =
      text.starts_with("error ") ? Status{std::stoi(text.substr(6))} : Status::success;
  std::istringstream numbers(text);
  for (std::uint64_t number = 0; numbers >> number;) line.answer.numbers.push_back(number);
  return line;
}

class Script {
 public:
  Line find(const std::string& device, const std::string& function) {
    const std::lock_guard lock(mutex_);
    reload();
    const bool is_gpu = device != "system" && device.find('/') == std::string::npos;
    auto found = lines_.find(device + ".*");
    if (found == lines_.end()) found = lines_.find(device + "." + function);
    if (found == lines_.end() && is_gpu) found = lines_.find("*." + function);
    return found == lines_.end() ? Line{} : found->second;
  }

 private:
  // At most every 10 ms, which keeps the fake's own cost out of the benchmark.
  void reload() {
    if (seconds_now() < next_check_) return;
    next_check_ = seconds_now() + 0.01;
#ifndef _WIN32  // whose stat cannot tell two versions apart
    struct stat file {};
    if (::stat(script_path().c_str(), &file) != 0) return;
    const std::pair version{file.st_ino, file.st_mtim.tv_nsec};
    if (std::exchange(version_, version) == version) return;
#endif
    lines_.clear();
    std::ifstream input(script_path());
    for (std::string text; std::getline(input, text);) {
      std::istringstream words(text);
      if (std::string key; words >> key) lines_[key] = parse_line(words);
    }
  }

  std::mutex mutex_;
  std::map<std::string, Line> lines_;
  std::pair<ino_t, long> version_;
  double next_check_ = 0;
};

Script script;
#ifdef _WIN32
// The static runtime in a fake has an exception handler, which must not be unloaded while in use.
HMODULE self = nullptr;
[[maybe_unused]] const BOOL is_pinned =
    ::GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                         reinterpret_cast<LPCWSTR>(&script), &self);
#endif

// Raised and not caused, which would write to the kernel's log.
void crash(const std::string& how) {
  if (how != "segfault" && how != "abort") return;
  const int signal = how == "abort" ? SIGABRT : SIGSEGV;
  std::signal(signal, SIG_DFL);  // a sanitizer would report it
  std::raise(signal);
}

void leak(std::size_t bytes) {
  static auto* const leaked = new std::list<std::string>;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  leaked->emplace_back(bytes, 'x');
}

// Counters run from the machine's start, whichever process reads them.
double seconds_since_boot() {
  const auto booted = script.find("system", "BootedAtMs").answer.numbers;
  return seconds_now() - (booted.empty() ? 0 : static_cast<double>(booted[0]) / 1e3);
}

}  // namespace

double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Answer ask(const std::string& device, const std::string& function) {
  Line line = script.find(device, function);
  for (; line.hangs; line = script.find(device, function))
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  while (line.answer.text == "stick") std::this_thread::sleep_for(std::chrono::hours(1));
  crash(line.answer.text);
  if (line.leak > 0) leak(line.leak);
  if (line.delay > 0) std::this_thread::sleep_for(std::chrono::duration<double>(line.delay));
  if (line.rate > 0)
    line.answer.numbers = {static_cast<std::uint64_t>(line.rate * seconds_since_boot())};
  return line.answer;
}

void record(const std::string& line) {
  std::ofstream(script_path() + ".log", std::ios::app) << line + "\n";
}

std::size_t times_recorded(const std::string& line) {
  std::ifstream log(script_path() + ".log");
  std::size_t times = 0;
  for (std::string other; std::getline(log, other);) times += other == line ? 1U : 0U;
  return times;
}

}  // namespace fake
