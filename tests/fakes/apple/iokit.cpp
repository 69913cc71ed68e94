#include <cstring>
#include <functional>

#include "tests/fakes/apple/mac.h"

namespace fake {
namespace {

using Port = std::uint32_t;

// A port stands for the services that it has yet to give: one, or an iterator's list.
std::map<Port, std::vector<std::uint64_t>> ports;
Port last_port = 0;

Port open_port(std::vector<std::uint64_t> ids) {
  ports[++last_port] = std::move(ids);
  return last_port;
}

int close_port(Port port) {
  if (ports.erase(port) == 0) mac().misuses.emplace_back("released a port that is not open");
  return 0;
}

Port iterate(const std::function<bool(const Service&)>& matches) {
  std::vector<std::uint64_t> ids;
  for (const auto& [id, service] : mac().services) {
    if (matches(service)) ids.push_back(id);
  }
  return open_port(ids);
}

const Service& service_at(Port port) { return mac().services.at(ports.at(port).at(0)); }

void put_code(char* at, const std::string& code) { std::copy(code.rbegin(), code.rend(), at); }

}  // namespace

std::size_t live_ports() { return ports.size(); }

// NOLINTBEGIN(readability-identifier-naming, readability-named-parameter): Apple's names
extern "C" {
Port mach_task_self_ = 259;

int IOObjectRelease(Port port) { return close_port(port); }
const void* IOServiceMatching(const char* class_name) {
  return hand_out(dictionary_of({{"class", class_name}}));
}
int IOServiceGetMatchingServices(Port, const Plain* matching, Port* iterator) {
  *iterator = iterate(
      [&](const Service& service) { return service.class_name == matching->items[0].bytes; });
  take_back(matching);
  return 0;
}
Port IOIteratorNext(Port iterator) {
  auto& left = ports.at(iterator);
  if (left.empty()) return 0;
  const auto id = left.front();
  left.erase(left.begin());
  return open_port({id});
}
int IORegistryEntryGetName(Port port, char* name) {
  service_at(port).name.copy(name, 127);
  return 0;
}
int IORegistryEntryGetRegistryEntryID(Port port, std::uint64_t* id) {
  *id = ports.at(port).at(0);
  return 0;
}
const void* IORegistryEntryCreateCFProperty(Port port, const void* key, const void*,
                                            std::uint32_t) {
  const auto& properties = service_at(port).properties;
  const auto found = properties.find(expect(key, Plain::string)->bytes);
  return found == properties.end() ? nullptr : hand_out(found->second);
}
int IORegistryEntryGetChildIterator(Port port, const char*, Port* iterator) {
  *iterator =
      iterate([&](const Service& service) { return service.parent == ports.at(port).at(0); });
  return 0;
}
int IORegistryEntryGetParentEntry(Port port, const char*, Port* parent) {
  if (service_at(port).parent == 0) return 1;
  *parent = open_port({service_at(port).parent});
  return 0;
}
int IOServiceOpen(Port port, Port task, std::uint32_t, Port* connection) {
  if (task != mach_task_self_ || service_at(port).name == "not the endpoint") return 1;
  *connection = open_port({});
  return 0;
}
int IOServiceClose(Port connection) { return close_port(connection); }

int IOConnectCallStructMethod(Port, std::uint32_t selector, const char* in, std::size_t size,
                              char* out, const std::size_t*) {
  if (selector != 2 || size != 80) return 1;
  std::memset(out, 0, size);
  const auto& keys = mac().smc;
  if (in[42] == 8) {
    std::uint32_t index = 0;
    std::memcpy(&index, in + 44, 4);
    put_code(out, std::next(keys.begin(), index)->first);
    return 0;
  }
  if (in[42] != 5 && in[42] != 9)
    mac().misuses.emplace_back("sent the SMC a command that does not read");
  const std::string key{in[3], in[2], in[1], in[0]};
  if (key != "#KEY" && !keys.contains(key)) {
    out[40] = static_cast<char>(132);
    return 0;
  }
  const std::string count{0, 0, static_cast<char>(keys.size() >> 8U),
                          static_cast<char>(keys.size())};
  const auto [type, bytes] =
      key == "#KEY" ? std::pair<std::string, std::string>{"ui32", count} : keys.at(key);
  if (in[42] == 5) {
    bytes.copy(out + 48, static_cast<std::size_t>(in[28]));
  } else {
    out[28] = static_cast<char>(bytes.size());
    put_code(out + 32, type);
  }
  return 0;
}

const void* IOHIDEventSystemClientCreate(const void*) {
  return hand_out({Plain::opaque, "client"});
}
void IOHIDEventSystemClientSetMatching(const void*, const Plain* filter) {
  if (entry(*filter, "PrimaryUsagePage")->integer != 0xff00 ||
      entry(*filter, "PrimaryUsage")->integer != 5) {
    mac().misuses.emplace_back("matched something other than temperature sensors");
  }
}
const void* IOHIDEventSystemClientCopyServices(const void*) {
  std::vector<Plain> services;
  for (const auto& [name, celsius] : mac().hid_celsius) services.emplace_back(Plain::opaque, name);
  return hand_out(array_of(services));
}
const void* IOHIDServiceClientCopyProperty(const Plain* service, const void*) {
  return hand_out(service->bytes.c_str());
}
const void* IOHIDServiceClientCopyEvent(const Plain* service, std::int64_t type, std::int32_t,
                                        std::int64_t) {
  return type == 15 ? hand_out(mac().hid_celsius.at(service->bytes)) : nullptr;
}
double IOHIDEventGetFloatValue(const Plain* event, std::int32_t field) {
  return field == 15 << 16 ? static_cast<double>(event->integer) : 0;
}
}
// NOLINTEND(readability-identifier-naming, readability-named-parameter)

}  // namespace fake
