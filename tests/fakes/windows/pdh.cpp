// A counter's key is its path without punctuation, such as "pdh.GPUEngineRunningTime". Its answer
// is "name=value=per_second=status|" for each instance.

#include <cctype>
#include <list>
#include <sstream>

#include "tests/fakes/windows/bytes.h"

namespace fake {
namespace {

constexpr unsigned more_data = 0x800007D2;
constexpr unsigned no_data = 0x800007D5;
constexpr unsigned no_object = 0xC0000BB8;

struct PdhInstance {
  std::u16string name;
  std::int64_t value;
  unsigned status;
};
struct PdhCounter {
  std::string key;
  std::vector<PdhInstance> instances;
  unsigned calls = 0;
};
using PdhQuery = std::list<PdhCounter>;

std::vector<PdhInstance> parse_instances(const std::string& text) {
  std::vector<PdhInstance> instances;
  std::istringstream input(text);
  const double now = seconds_now();
  for (std::string name; std::getline(input, name, '=');) {
    std::int64_t value = 0;
    double rate = 0;
    unsigned status = 0;
    char separator = 0;
    input >> value >> separator >> rate >> separator >> status >> separator;
    instances.push_back(
        {{name.begin(), name.end()}, value + static_cast<std::int64_t>(rate * now), status});
  }
  return instances;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

unsigned PdhOpenQueryW(const char16_t* /*source*/, std::uintptr_t /*user*/, PdhQuery** query) {
  *query = new PdhQuery;
  return 0;
}

unsigned PdhCloseQuery(PdhQuery* query) {
  delete query;
  return 0;
}

unsigned PdhAddEnglishCounterW(PdhQuery* query, const char16_t* path, std::uintptr_t /*user*/,
                               PdhCounter** counter) {
  std::string key;
  for (const char16_t letter : std::u16string_view(path)) {
    if (std::isalpha(letter) != 0) key += static_cast<char>(letter);
  }
  if (ask("pdh", key).status != Status::success) return no_object;
  *counter = &query->emplace_back(PdhCounter{key});
  return 0;
}

unsigned PdhCollectQueryData(PdhQuery* query) {
  for (PdhCounter& counter : *query) {
    const Answer answer = ask("pdh", counter.key);
    if (answer.status != Status::success) return no_object;
    counter.instances = parse_instances(answer.text);
  }
  return 0;
}

unsigned PdhGetRawCounterArrayW(PdhCounter* counter, unsigned* bytes, unsigned* count,
                                char* items) {
  if (counter->instances.empty()) return no_data;
  std::size_t needed = 0;
  for (const auto& instance : counter->instances) needed += 48 + 2 * (instance.name.size() + 1);
  // Now and then the room falls short, as when a process starts between the two calls.
  if (*bytes < needed || ++counter->calls % 3 == 0) {
    *bytes = *bytes == 0 ? static_cast<unsigned>(needed) : 1;
    return more_data;
  }
  *count = static_cast<unsigned>(counter->instances.size());
  char* names = items + std::size_t{48} * *count;
  for (const auto& [name, value, status] : counter->instances) {
    std::memcpy(names, name.c_str(), 2 * (name.size() + 1));
    store(items, 0, names);
    store(items, 8, status);
    store(items, 24, value);
    names += 2 * (name.size() + 1);
    items += 48;
  }
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)

}  // namespace fake
