// Entries of the I/O Registry. The System must outlive them.
#pragma once

#include "collectors/ioreport/core_foundation.h"

namespace gputally::ioreport {

class Entry {
 public:
  Entry(const System& system, Port port) : system_(&system), port_(port) {}
  Entry(Entry&& other) noexcept : system_(other.system_), port_(std::exchange(other.port_, 0)) {}
  Entry& operator=(Entry&& other) noexcept {
    std::swap(port_, other.port_);
    return *this;
  }
  ~Entry() {
    if (port_ != 0) system_->iokit.release(port_);
  }

  Port port() const { return port_; }
  std::string name() const;
  std::uint64_t id() const;
  Owned property(const char* key) const;
  std::vector<Entry> children() const;
  Entry parent() const;

 private:
  const System* system_;
  Port port_;
};

std::vector<Entry> find_services(const System& system, const char* class_name);

}  // namespace gputally::ioreport
