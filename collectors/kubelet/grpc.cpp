#include "collectors/kubelet/grpc.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <memory>

#include <fmt/format.h>
#include <nghttp2/nghttp2.h>

#include "host/text.h"

namespace gputally::kubelet {
namespace {

constexpr std::size_t most_reply_bytes = 16U << 20U;
constexpr std::size_t prefix_bytes = 5;  // a flag for compression, and the length

struct Reply {
  std::string body;
  std::string status;
  std::string explanation;
  bool has_ended = false;
};

using Session = std::unique_ptr<nghttp2_session, decltype(&nghttp2_session_del)>;

std::string_view text_of(const std::uint8_t* bytes, std::size_t size) {
  return {reinterpret_cast<const char*>(bytes), size};
}

template <class Status>
Status checked(Status status) {
  if (status >= 0) return status;
  throw std::runtime_error(
      fmt::format("it does not speak gRPC: {}", nghttp2_strerror(static_cast<int>(status))));
}

Session open_session(Reply& reply) {
  nghttp2_session_callbacks* callbacks = nullptr;
  checked(nghttp2_session_callbacks_new(&callbacks));
  const std::unique_ptr<nghttp2_session_callbacks, decltype(&nghttp2_session_callbacks_del)> owner(
      callbacks, nghttp2_session_callbacks_del);
  nghttp2_session_callbacks_set_on_data_chunk_recv_callback(
      callbacks, [](auto*, auto, auto, const std::uint8_t* data, std::size_t size, void* out) {
        static_cast<Reply*>(out)->body += text_of(data, size);
        return 0;
      });
  nghttp2_session_callbacks_set_on_header_callback(
      callbacks, [](auto*, auto*, const std::uint8_t* name, std::size_t name_size,
                    const std::uint8_t* value, std::size_t size, auto, void* out) {
        if (text_of(name, name_size) == "grpc-status")
          static_cast<Reply*>(out)->status = text_of(value, size);
        if (text_of(name, name_size) == "grpc-message")
          static_cast<Reply*>(out)->explanation = text_of(value, size).substr(0, 200);
        return 0;
      });
  nghttp2_session_callbacks_set_on_stream_close_callback(
      callbacks, [](auto*, auto, auto, void* out) {
        static_cast<Reply*>(out)->has_ended = true;
        return 0;
      });
  nghttp2_session* session = nullptr;
  checked(nghttp2_session_client_new(&session, callbacks, &reply));
  return {session, nghttp2_session_del};
}

void submit_request(nghttp2_session* session, std::string_view method) {
  const auto header = [](std::string_view name, std::string_view value) {
    const auto bytes = [](std::string_view text) {
      return reinterpret_cast<std::uint8_t*>(
          const_cast<char*>(text.data()));  // they are only copied
    };
    return nghttp2_nv{bytes(name), bytes(value), name.size(), value.size(), NGHTTP2_NV_FLAG_NONE};
  };
  const std::array headers{header(":method", "POST"),
                           header(":scheme", "http"),
                           header(":path", method),
                           header(":authority", "localhost"),
                           header("content-type", "application/grpc"),
                           header("te", "trailers")};
  const nghttp2_data_provider empty_message{{},
                                            [](auto*, auto, std::uint8_t* buffer, std::size_t room,
                                               std::uint32_t* flags, auto*, auto*) -> ssize_t {
                                              if (room < prefix_bytes)
                                                return NGHTTP2_ERR_CALLBACK_FAILURE;
                                              std::fill_n(buffer, prefix_bytes, 0);
                                              *flags |= NGHTTP2_DATA_FLAG_EOF;
                                              return prefix_bytes;
                                            }};
  checked(nghttp2_submit_settings(session, NGHTTP2_FLAG_NONE, nullptr, 0));
  checked(nghttp2_submit_request(session, nullptr, headers.data(), headers.size(), &empty_message,
                                 nullptr));
}

Descriptor connect_to(const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.size() >= sizeof address.sun_path)
    throw std::system_error(ENAMETOOLONG, std::generic_category());
  path.copy(address.sun_path, path.size());
  Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!socket ||
      ::connect(socket.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0)
    throw std::system_error(last_error());
  return socket;
}

// All that we send is far less than a socket holds.
void send_pending(nghttp2_session* session, const Descriptor& socket) {
  std::string pending;
  const std::uint8_t* data = nullptr;
  while (const auto size = checked(nghttp2_session_mem_send(session, &data)))
    pending += text_of(data, static_cast<std::size_t>(size));
  // A server that has answered and closed is no failure; reading tells.
  if (!pending.empty()) ::send(socket.get(), pending.data(), pending.size(), MSG_NOSIGNAL);
}

void receive(nghttp2_session* session, const Descriptor& socket, Instant deadline) {
  const int left = milliseconds_until(deadline);
  pollfd waiting{socket.get(), POLLIN, 0};
  if (left == 0 || ::poll(&waiting, 1, left) == 0) throw std::runtime_error("it does not answer");
  std::array<std::uint8_t, 16384> buffer;  // NOLINT(*-member-init): it is filled next
  const auto size = ::recv(socket.get(), buffer.data(), buffer.size(), 0);
  if (size < 0 && (errno == EAGAIN || errno == EINTR)) return;
  if (size < 0) throw std::system_error(last_error());
  if (size == 0) throw std::runtime_error("it closed the connection");
  checked(nghttp2_session_mem_recv(session, buffer.data(), static_cast<std::size_t>(size)));
}

std::string message_of(const Reply& reply) {
  if (reply.status.empty()) throw std::runtime_error("its reply broke off");
  if (reply.status != "0")
    throw std::runtime_error(fmt::format("it refused with status {}: {}", quote(reply.status),
                                         quote(reply.explanation)));
  std::uint64_t length = 0;  // a compressed message then has an impossible one
  for (const char byte : reply.body.substr(0, prefix_bytes))
    length = length << 8U | static_cast<std::uint8_t>(byte);
  if (length + prefix_bytes != reply.body.size())
    throw std::runtime_error("its reply has the wrong length");
  return reply.body.substr(prefix_bytes);
}

}  // namespace

std::string call_grpc(const std::string& socket, std::string_view method, Seconds patience) {
  const Instant deadline = after(Clock::now(), patience);
  const Descriptor connection = connect_to(socket);
  Reply reply;
  const Session session = open_session(reply);
  submit_request(session.get(), method);
  while (!reply.has_ended) {
    send_pending(session.get(), connection);
    if (nghttp2_session_want_read(session.get()) == 0)
      throw std::runtime_error("it does not speak gRPC");
    receive(session.get(), connection, deadline);
    if (reply.body.size() > most_reply_bytes)
      throw std::runtime_error("its reply is over the limit of 16 MiB");
  }
  return message_of(reply);
}

}  // namespace gputally::kubelet
