// One gRPC call with an empty request, over a Unix socket. Any thread.
#pragma once

#include "host/file.h"
#include "host/time.h"

namespace gputally::kubelet {

// Returns the reply's message. Throws std::runtime_error with the cause, which is a
// std::system_error where the system gave it.
std::string call_grpc(const std::string& socket, std::string_view method, Seconds patience);

}  // namespace gputally::kubelet
