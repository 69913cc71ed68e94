// A connection to one of Windows' libraries, which is made anew a while after it has failed.
// One thread at a time.
#pragma once

#include <functional>
#include <memory>

#include "model/reading.h"

namespace gputally::wddm {

template <class Connection>
class Reconnecting {
 public:
  // `what` names the values that go missing without it.
  Reconnecting(std::string what, std::function<std::unique_ptr<Connection>()> connect)
      : connect_(std::move(connect)), fault_{Quantity::all, std::move(what), Cause::failed} {}

  // A std::runtime_error from connecting or from `read` becomes a reason in `out`.
  template <class Read>
  void use(Reading& out, Read read) {
    if (out.time < retry_at_) return out.missing(fault_);
    try {
      if (!connection_) connection_ = connect_();
      read(*connection_);
    } catch (const std::runtime_error& error) {
      connection_.reset();
      retry_at_ = after(out.time, Seconds{5});
      fault_.detail = error.what();
      out.missing(fault_);
    }
  }

 private:
  std::function<std::unique_ptr<Connection>()> connect_;
  std::unique_ptr<Connection> connection_;
  Instant retry_at_;
  Missing fault_;
};

}  // namespace gputally::wddm
