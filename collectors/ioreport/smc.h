// The System Management Controller's sensors. Only its three reading commands exist here.
// One thread at a time.
#pragma once

#include <map>

#include "collectors/ioreport/registry.h"

namespace gputally::ioreport {

class Smc {
 public:
  explicit Smc(const System& system);
  Smc(const Smc&) = delete;
  Smc& operator=(const Smc&) = delete;
  ~Smc();

  // Thousands of calls.
  std::vector<std::string> keys_starting_with(std::string_view prefix);
  std::optional<double> read(const std::string& key);

 private:
  enum class Command : std::uint8_t { read = 5, key_at_index = 8, key_info = 9 };
  struct Message;
  struct KeyInfo {
    std::uint32_t size;
    std::string type;
  };

  bool call(Command command, Message& message) const;

  const IoKit& iokit_;
  Port connection_ = 0;
  std::map<std::string, KeyInfo> infos_;
};

}  // namespace gputally::ioreport
