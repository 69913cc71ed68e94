#include "helper/mailbox.h"

#include <cstring>

#include "helper/wire.h"

namespace gputally {
namespace {

constexpr std::size_t largest_message = 32U << 20U;

// Families travel as their rows' numbers, so the catalogue is part of the format.
constexpr std::uint32_t this_build = [] {
  std::uint32_t hash = 0;
  const auto mix = [&](std::string_view text) {
    for (const char c : text) hash = hash * 31 + static_cast<unsigned char>(c);
  };
  mix(GPUTALLY_VERSION);
  for (const Family& family : catalogue) mix(family.name);
  return hash;
}();

}  // namespace

bool Mailbox::send_outgoing() {
  const Header header{this_build, static_cast<std::uint32_t>(outgoing_.size() - sizeof(Header))};
  std::memcpy(outgoing_.data(), &header, sizeof header);
  return channel_.send(outgoing_);
}

std::optional<std::string_view> Mailbox::receive_bytes(std::optional<Instant> deadline) {
  while (true) {
    const std::size_t unread = unread_to_ - unread_from_;
    Header header{this_build, 0};
    if (unread >= sizeof header) std::memcpy(&header, &incoming_[unread_from_], sizeof header);
    wire::Reader::require(header.build == this_build && header.size <= largest_message);
    const std::size_t whole = sizeof header + header.size;
    if (unread >= whole) {
      unread_from_ += whole;
      return std::string_view(incoming_).substr(unread_from_ - header.size, header.size);
    }

    constexpr std::size_t least_room = 32768;
    std::memmove(incoming_.data(), incoming_.data() + unread_from_, unread);
    incoming_.resize(std::max({incoming_.size(), whole, least_room}));
    unread_from_ = 0;
    const auto length = channel_.receive(std::span(incoming_).subspan(unread), deadline);
    unread_to_ = unread + length.value_or(0);
    is_closed_ = length == 0U;
    if (length.value_or(0) == 0) return std::nullopt;
  }
}

}  // namespace gputally
