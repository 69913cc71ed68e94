// Whole messages over a channel. One thread at a time.
#pragma once

#include "helper/messages.h"
#include "host/child.h"

namespace gputally {

// What a helper's three channels are for. The first two are those of the lanes.
inline constexpr std::size_t briefing_channel = 2;

class Mailbox {
 public:
  explicit Mailbox(Channel& channel) : channel_(channel) {}

  // False when the other end is gone.
  template <class Message>
  bool send(const Message& message) {
    outgoing_.assign(sizeof(Header), '\0');
    encode(message, outgoing_);
    return send_outgoing();
  }

  // Empty when the other end is gone, or at the deadline. Throws wire::Garbled.
  template <class Message>
  std::optional<Message> receive(std::optional<Instant> deadline = {}) {
    const auto bytes = receive_bytes(deadline);
    return bytes ? std::optional(decode<Message>(*bytes)) : std::nullopt;
  }

  bool is_closed() const { return is_closed_; }

 private:
  struct Header {
    std::uint32_t build;  // a program that was replaced on disk would start another version
    std::uint32_t size;
  };

  bool send_outgoing();
  std::optional<std::string_view> receive_bytes(std::optional<Instant> deadline);

  Channel& channel_;
  std::string outgoing_;
  std::string incoming_;
  std::size_t unread_from_ = 0;
  std::size_t unread_to_ = 0;
  bool is_closed_ = false;
};

}  // namespace gputally
