#include "collectors/ioreport/smc.h"

#include <array>
#include <bit>

#include "host/bytes.h"

namespace gputally::ioreport {

struct Smc::Message {
  std::uint32_t key;
  std::array<char, 24> unused;
  std::uint32_t size, type;
  std::array<char, 4> attributes;
  std::uint8_t result, status;
  Command command;
  std::uint32_t index;
  std::array<char, 32> value;
};

namespace {

std::string four_characters(std::uint32_t code) {
  return {static_cast<char>(code >> 24U), static_cast<char>(code >> 16U),
          static_cast<char>(code >> 8U), static_cast<char>(code)};
}

// Floats alone are little-endian.
std::optional<double> decode_smc_value(std::string_view type, std::string_view bytes) {
  if (type == "flt " && bytes.size() == 4)
    return std::bit_cast<float>(static_cast<std::uint32_t>(*little_endian(bytes, 0, 4)));
  if (bytes.empty() || bytes.size() > 4) return std::nullopt;
  const auto number = *big_endian(bytes, 0, bytes.size());
  if (type == "sp78") return static_cast<std::int16_t>(number) / 256.0;
  if (type == "fpe2") return static_cast<double>(number) / 4;
  return type.starts_with("ui") ? std::optional(static_cast<double>(number)) : std::nullopt;
}

}  // namespace

Smc::Smc(const System& system) : iokit_(system.iokit) {
  auto services = find_services(system, "AppleSMC");
  const Entry* chosen = services.empty() ? nullptr : services.data();
  for (const Entry& service : services) {
    if (service.name() == "AppleSMCKeysEndpoint") chosen = &service;
  }
  if (chosen != nullptr && iokit_.open(chosen->port(), *iokit_.own_task, 0, &connection_) != 0)
    connection_ = 0;
}

Smc::~Smc() {
  if (connection_ != 0) iokit_.close(connection_);
}

bool Smc::call(Command command, Message& message) const {
  static_assert(sizeof(Message) == 80 && offsetof(Message, command) == 42 &&
                offsetof(Message, value) == 48);
  constexpr std::uint32_t selector = 2;
  message.command = command;
  const Message request = message;
  std::size_t size = sizeof message;
  return connection_ != 0 &&
         iokit_.call(connection_, selector, &request, size, &message, &size) == 0 &&
         message.result == 0;
}

std::vector<std::string> Smc::keys_starting_with(std::string_view prefix) {
  std::vector<std::string> keys;
  const auto count = static_cast<std::uint32_t>(std::min(read("#KEY").value_or(0), 20000.0));
  for (std::uint32_t index = 0; index < count; ++index) {
    Message message{.index = index};
    if (call(Command::key_at_index, message) && four_characters(message.key).starts_with(prefix))
      keys.push_back(four_characters(message.key));
  }
  return keys;
}

std::optional<double> Smc::read(const std::string& key) {
  const auto code = static_cast<std::uint32_t>(big_endian(key, 0, 4).value_or(0));
  if (!infos_.contains(key)) {
    Message message{.key = code};
    if (!call(Command::key_info, message)) return std::nullopt;
    infos_[key] = {std::min<std::uint32_t>(message.size, 32), four_characters(message.type)};
  }
  const auto& [size, type] = infos_[key];
  Message message{.key = code, .size = size};
  if (!call(Command::read, message)) return std::nullopt;
  return decode_smc_value(type, {message.value.data(), size});
}

}  // namespace gputally::ioreport
