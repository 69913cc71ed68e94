// Measures span after span with one query, and never waits for the GPU: a span is skipped when no
// handle is free. Handles are never deleted, which can wait; they go with their context.
// Only for the thread whose context is current.
#pragma once

#include <chrono>
#include <deque>

#include "collectors/intel_gl/queries.h"

namespace gputally::intel_gl {

class QueryRing {
 public:
  enum class Flush : unsigned { no = 0x83F9, yes = 0x83FA };
  using Take = std::function<void(const std::vector<char>& data, double cpu_seconds)>;

  QueryRing(const Gl& gl, const Query& query)
      : gl_(gl), query_id_(query.id), data_(query.data_bytes) {}

  // Until its first result, any call may raise a GL error: a driver that refuses the counter
  // stream says so at Begin, or only when the data is asked for.
  bool is_on_probation() const { return !has_delivered_ && !has_failed_; }
  void fail() { has_failed_ = true; }
  bool has_failed() const { return has_failed_; }

  void begin();
  void end();
  void collect(Flush flush, const Take& take);

 private:
  struct Span {
    unsigned handle;
    std::chrono::steady_clock::time_point start;
    double seconds = 0;
  };

  const Gl& gl_;
  unsigned query_id_;
  std::vector<char> data_;  // of the full size: Mesa ignores a smaller one
  std::vector<unsigned> free_;
  std::deque<Span> pending_;
  bool is_active_ = false;
  bool has_delivered_ = false;
  bool has_failed_ = false;
  int fruitless_polls_ = 0;
};

}  // namespace gputally::intel_gl
