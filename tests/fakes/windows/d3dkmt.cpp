// An adapter's handle is its LUID. Keys: "system.Luids", and "<luid>.Info.<type>.<first input>".

#include <atomic>
#include <map>

#include "tests/fakes/windows/bytes.h"

namespace fake {
namespace {

std::atomic<int> open_handles = 0;

// No more than a few are in use at once, unless they leak.
bool open_handle() { return ++open_handles < 24; }

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int D3DKMTEnumAdapters2(void* request) {
  const auto luids = ask("system", "Luids").numbers;
  auto* adapters = load<char*>(request, 8);
  if (adapters != nullptr && load<unsigned>(request, 0) < luids.size()) return -1;
  store(request, 0, static_cast<unsigned>(adapters == nullptr ? 34 : luids.size()));
  for (std::size_t i = 0; adapters != nullptr && i < luids.size(); ++i) {
    if (!open_handle()) return -1;
    store(adapters, 20 * i, static_cast<unsigned>(luids[i]));
    store(adapters, 20 * i + 4, luids[i]);
  }
  return 0;
}

int D3DKMTOpenAdapterFromLuid(void* request) {
  const auto luid = load<std::uint64_t>(request, 0);
  store(request, 8, static_cast<unsigned>(luid));
  return ask(std::to_string(luid), "Open").status == Status::success && open_handle() ? 0 : -1;
}

int D3DKMTCloseAdapter(const void* /*handle*/) { return --open_handles < 0 ? -1 : 0; }

int D3DKMTQueryAdapterInfo(void* query) {
  const std::map<unsigned, unsigned> sizes{{3, 24},  {6, 12},  {8, 2080}, {15, 4}, {25, 78},
                                           {31, 28}, {61, 56}, {62, 64},  {63, 40}};
  const auto type = load<unsigned>(query, 4);
  void* data = load<void*>(query, 8);
  if (sizes.at(type) != load<unsigned>(query, 16)) return -1;
  const auto key = "Info." + std::to_string(type) + "." + std::to_string(load<unsigned>(data, 0));
  return fill(ask(std::to_string(load<unsigned>(query, 0)), key), data);
}
}
// NOLINTEND(readability-identifier-naming)

}  // namespace fake
