#include "collectors/wddm/pdh.h"

#include <span>

#include <fmt/format.h>

#include "host/text.h"

namespace gputally::wddm {
namespace {

constexpr U32 most_bytes = 64U << 20U;

void check(PdhStatus status) {
  if (status != PdhStatus::valid)
    throw std::runtime_error(fmt::format("PDH error {:#010x}", static_cast<U32>(status)));
}

bool means_none(PdhStatus status) {
  return status == PdhStatus::no_data || status == PdhStatus::no_instance;
}

}  // namespace

Query::Query(const std::string& file, bool with_processes) : library_(file) {
  Handle opened = nullptr;
  check(open_(nullptr, 0, &opened));
  query_.reset(opened);
  running_time_ = add(u"\\GPU Engine(*)\\Running Time");
  if (running_time_ == nullptr) {
    throw std::runtime_error(
        "Windows has no GPU counters; they need Windows 10 1709 or Server 2019, and 'lodctr /R' "
        "repairs them");
  }
  adapter_dedicated_ = add(u"\\GPU Adapter Memory(*)\\Dedicated Usage");
  adapter_shared_ = add(u"\\GPU Adapter Memory(*)\\Shared Usage");
  if (!with_processes) return;
  process_dedicated_ = add(u"\\GPU Process Memory(*)\\Dedicated Usage");
  process_shared_ = add(u"\\GPU Process Memory(*)\\Shared Usage");
}

Query::Handle Query::add(const char16_t* path) {
  Handle counter = nullptr;
  return add_(query_.get(), path, 0, &counter) == PdhStatus::valid ? counter : nullptr;
}

std::optional<std::vector<Item>> Query::items(Handle counter, Luid adapter) {
  if (counter == nullptr) return std::nullopt;
  U32 count = 0;
  PdhStatus status = PdhStatus::more_data;
  // The size that a failed second call gives cannot be trusted, so each try starts from 0.
  for (int tries = 0; tries < 4 && status == PdhStatus::more_data; ++tries) {
    U32 bytes = count = 0;
    status = get_(counter, &bytes, &count, nullptr);
    if (status != PdhStatus::more_data) count = 0;
    if (status != PdhStatus::more_data || bytes > most_bytes) break;
    buffer_.resize(bytes / sizeof(RawItem) + 1);
    status = get_(counter, &bytes, &count, buffer_.data());
  }
  std::vector<Item> found;
  if (means_none(status)) return found;
  if (status != PdhStatus::valid || count > buffer_.size()) return std::nullopt;
  for (const RawItem& item : std::span(buffer_).first(count)) {
    if (item.status > PdhStatus::fresh || item.value < 0 || item.name == nullptr) continue;
    const auto instance = parse_instance(from_utf16(item.name));
    if (instance && instance->luid == adapter && instance->physical == 0)
      found.push_back({*instance, static_cast<U64>(item.value)});
  }
  return found;
}

Query::Answer Query::collect(Luid adapter) {
  if (const PdhStatus status = collect_(query_.get()); !means_none(status)) check(status);
  return {items(running_time_, adapter), items(adapter_dedicated_, adapter),
          items(adapter_shared_, adapter), items(process_dedicated_, adapter),
          items(process_shared_, adapter)};
}

}  // namespace gputally::wddm
