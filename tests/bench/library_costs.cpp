// Usage: library_costs session_families|session_reading SYSFS, or library_costs perfdata COUNTERS
// Prints the milliseconds of CPU that one call takes.

#include <gputally/perfdata.h>
#include <gputally/session.h>

#include <ctime>
#include <functional>
#include <iostream>
#include <thread>
#include <vector>

namespace {

void print_cost(int times, const std::function<void()>& call) {
  const std::clock_t start = std::clock();
  for (int i = 0; i < times; ++i) call();
  std::cout << 1e3 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / times << "\n";
}

// So that no call shares the reading of the one before.
void rest() { std::this_thread::sleep_for(std::chrono::milliseconds(300)); }

void make_counters(int count) {
  using namespace gputally::perfdata;
  Region region(2 << 20);
  for (int i = 0; i < count; ++i)
    region.create_long("app.counter" + std::to_string(i), Units::events, Variability::monotonic)
        .add(1);
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.at(0) == "perfdata") {
    print_cost(5, [&] { make_counters(std::stoi(words.at(1))); });
    return 0;
  }
  const gputally::Monitor monitor({.sysfs = words.at(1)});
  gputally::Session session = monitor.open(monitor.gpus().at(0).id);
  if (words[0] == "session_families")
    print_cost(20, [&] {
      monitor.families();
      rest();
    });
  if (words[0] == "session_reading")
    print_cost(20, [&] {
      session.power_watts();
      rest();
    });
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
