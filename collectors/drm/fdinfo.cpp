#include "collectors/drm/fdinfo.h"

#include <algorithm>

#include "host/text.h"
#include "model/vocabulary.h"

namespace gputally::drm {
namespace {

using Table = std::map<std::string_view, std::uint64_t>;

struct Keys {
  std::string_view client_id, pasid, pci_address;
  Table capacity, nanoseconds, total_cycles, cycles, resident, old_resident, requested, allocated;
};

// "544428 KiB", "107322799 ns", or a bare number.
std::optional<std::uint64_t> parse_amount(std::string_view value) {
  const auto space = std::min(value.find_first_of(" \t"), value.size());
  const auto number = parse_integer<std::uint64_t>(value.substr(0, space));
  const auto unit = trim(value.substr(space));
  if (!number || unit.empty() || unit == "ns") return number;
  if (*number >> 40U != 0) return std::nullopt;
  if (unit == "KiB" || unit == "kB") return *number << 10U;
  if (unit == "MiB") return *number << 20U;
  return std::nullopt;
}

void take_line(std::string_view key, std::string_view value, Keys& keys) {
  if (key == "drm-client-id") keys.client_id = value;
  if (key == "pasid") keys.pasid = value;
  if (key == "drm-pdev" || key == "pdev") keys.pci_address = value;
  const auto put = [&](Table& table, std::string_view name) {
    if (const auto amount = parse_amount(value)) table[name] = *amount;
  };
  if (key.ends_with(" mem"))
    return put(keys.old_resident, key.substr(0, key.size() - 4));  // amdgpu 5.14 to 5.18
  if (key.ends_with("-internal-alloc") || key.ends_with("-external-alloc"))
    return put(keys.allocated, key);

  // A prefix comes before those that it starts with.
  for (const auto& [prefix, table] :
       {std::pair<std::string_view, Table*>{"drm-engine-capacity-", &keys.capacity},
        {"drm-engine-", &keys.nanoseconds},
        {"drm-total-cycles-", &keys.total_cycles},
        {"drm-cycles-", &keys.cycles},
        {"drm-resident-", &keys.resident},
        {"drm-memory-", &keys.old_resident},
        {"drm-total-", &keys.requested}}) {
    if (key.starts_with(prefix)) return put(*table, key.substr(prefix.size()));
  }
}

// Other regions are a few bytes on the chip, or memory that the firmware has set aside.
std::string_view common_pool(std::string_view region) {
  if (region.starts_with("vram") || region.starts_with("local")) return "vram";
  const bool is_system =
      region.starts_with("system") || region == "gtt" || region == "cpu" || region == "memory";
  return is_system ? "system" : "";
}

void add_memory(Keys& keys, Client& client) {
  if (!keys.allocated.empty()) {  // amdxdna, whose total has some buffers twice
    for (const auto& [key, bytes] : keys.allocated)
      client.memory_bytes["system"] += static_cast<double>(bytes);
    return;
  }
  keys.resident.merge(keys.old_resident);  // each takes only the regions that are still missing
  keys.resident.merge(keys.requested);
  for (const auto& [region, bytes] : keys.resident) {
    const auto pool = common_pool(region);
    if (!pool.empty()) client.memory_bytes[std::string(pool)] += static_cast<double>(bytes);
  }
}

void add_counter(const Keys& keys, std::string_view name, EngineCounter counter, Client& client) {
  counter.engine = common_engine(name);
  if (counter.engine.empty()) return;
  if (const auto stated = keys.capacity.find(name); stated != keys.capacity.end()) {
    counter.capacity = static_cast<unsigned>(std::clamp<std::uint64_t>(stated->second, 1, 128));
  }
  for (auto& other : client.counters) {
    if (other.engine != counter.engine) continue;
    other.raw += counter.raw;  // amdgpu has two kinds of encoder
    other.capacity += counter.capacity;
    return;
  }
  client.counters.push_back(std::move(counter));
}

}  // namespace

std::string_view common_engine(std::string_view name) {
  static const std::map<std::string_view, std::string_view> names{
      {"gfx", engine::render},
      {"rcs", engine::render},
      {"fragment", engine::render},
      {"panthor", engine::render},
      {"gpu", engine::render},
      {"ccs", engine::compute},
      {"csd", engine::compute},
      {"npu", engine::compute},
      {"npu-amdxdna", engine::compute},
      {"amdxdna_accel_driver", engine::compute},
      {"dma", engine::copy},
      {"bcs", engine::copy},
      {"tfu", engine::copy},
      {"dec", engine::decode},
      {"enc", engine::encode},
      {"enc_1", engine::encode},
      {"vcs", engine::video},
      {"video-enhance", engine::enhance},
      {"vecs", engine::enhance},
      {"vpe", engine::enhance},
      {"bin", engine::tiler},
      {"vertex-tiler", engine::tiler},
      {"cpu", ""},
      {"cache_clean", ""}};
  const auto found = names.find(name);
  return found == names.end() ? name : found->second;
}

std::optional<Fdinfo> parse_fdinfo(std::string_view text) {
  Keys keys;
  for (const auto line : split(text, "\n")) {
    const auto colon = line.find(':');
    if (colon != std::string_view::npos)
      take_line(line.substr(0, colon), trim(line.substr(colon + 1)), keys);
  }
  if (keys.client_id.empty() && (keys.pasid.empty() || keys.pci_address.empty()))
    return std::nullopt;

  Fdinfo info{.pci_address = to_lower(keys.pci_address)};
  info.client.id =
      keys.client_id.empty() ? "pasid " + std::string(keys.pasid) : std::string(keys.client_id);
  add_memory(keys, info.client);
  for (const auto& [name, busy] : keys.nanoseconds)
    add_counter(keys, name, {.raw = busy}, info.client);
  for (const auto& [name, busy] : keys.cycles) {
    const auto clock = keys.total_cycles.find(name);
    if (clock == keys.total_cycles.end() || keys.nanoseconds.contains(name)) continue;
    add_counter(keys, name, {.raw = busy, .clock = clock->second}, info.client);
  }
  return info;
}

}  // namespace gputally::drm
