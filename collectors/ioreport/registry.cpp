#include "collectors/ioreport/registry.h"

#include <array>

namespace gputally::ioreport {
namespace {

constexpr const char* service_plane = "IOService";

std::vector<Entry> drain(const System& system, Port port) {
  const Entry iterator(system, port);
  std::vector<Entry> entries;
  while (const Port next = port == 0 ? 0 : system.iokit.next(port))
    entries.emplace_back(system, next);
  return entries;
}

}  // namespace

std::string Entry::name() const {
  std::array<char, 129> buffer{};
  system_->iokit.name(port_, buffer.data());
  return buffer.data();
}

std::uint64_t Entry::id() const {
  std::uint64_t id = 0;
  system_->iokit.entry_id(port_, &id);
  return id;
}

Owned Entry::property(const char* key) const {
  const auto& cf = system_->cf;
  return {cf, port_ == 0 ? nullptr
                         : system_->iokit.property(port_, make_string(cf, key).ref(), nullptr, 0)};
}

std::vector<Entry> Entry::children() const {
  Port iterator = 0;
  system_->iokit.children(port_, service_plane, &iterator);
  return drain(*system_, iterator);
}

Entry Entry::parent() const {
  Port parent = 0;
  system_->iokit.parent(port_, service_plane, &parent);
  return {*system_, parent};
}

std::vector<Entry> find_services(const System& system, const char* class_name) {
  Port iterator = 0;
  // It takes over the dictionary.
  system.iokit.matching_services(0, system.iokit.matching(class_name), &iterator);
  return drain(system, iterator);
}

}  // namespace gputally::ioreport
