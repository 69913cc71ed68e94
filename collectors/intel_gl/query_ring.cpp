#include "collectors/intel_gl/query_ring.h"

#include <utility>

namespace gputally::intel_gl {
namespace {

constexpr std::size_t most_handles = 8;
constexpr int most_fruitless_polls = 1000;

}  // namespace

void QueryRing::begin() {
  if (has_failed_ || is_active_ || pending_.size() >= most_handles) return;
  // Making a handle can raise an error, so all are made at once, while still on probation.
  while (pending_.empty() && !has_delivered_ && free_.size() < most_handles)
    gl_.create(query_id_, &free_.emplace_back(0));
  const unsigned handle = free_.back();
  free_.pop_back();
  if (handle == 0) return fail();
  gl_.begin(handle);
  pending_.push_back({handle, std::chrono::steady_clock::now()});
  is_active_ = true;
}

void QueryRing::end() {
  if (!std::exchange(is_active_, false) || has_failed_) return;
  Span& span = pending_.back();
  gl_.end(span.handle);
  span.seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - span.start).count();
}

void QueryRing::collect(Flush flush, const Take& take) {
  while (!has_failed_ && pending_.size() > (is_active_ ? 1U : 0U)) {
    unsigned written = 0;
    gl_.get_data(pending_.front().handle, static_cast<unsigned>(flush),
                 static_cast<int>(data_.size()), data_.data(), &written);
    if (written == 0) {
      has_failed_ = ++fruitless_polls_ > most_fruitless_polls;
      return;
    }
    take(data_, pending_.front().seconds);
    free_.push_back(pending_.front().handle);
    pending_.pop_front();
    has_delivered_ = true;
    fruitless_polls_ = 0;
  }
}

}  // namespace gputally::intel_gl
