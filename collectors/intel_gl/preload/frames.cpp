#include "collectors/intel_gl/preload/frames.h"

#include <cstdlib>
#include <utility>

namespace gputally::intel_gl {
namespace {

// A context can run one hardware set at a time, and pipeline statistics beside it.
std::vector<Query> choose_queries(const Gl& gl) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other way
  const char* name = std::getenv("GPUTALLY_GL_QUERY");
  std::vector<Query> chosen;
  bool has_set = false;
  for (auto& query : list_queries(gl)) {
    const bool is_the_set =
        !has_set &&
        (name == nullptr || *name == '\0' ? query.is_basic_render_set() : query.name == name);
    has_set = has_set || is_the_set;
    if (is_the_set || query.is_pipeline_statistics()) chosen.push_back(std::move(query));
  }
  return chosen;
}

}  // namespace

Frames::Frames(const Lookup& lookup) : gl_(lookup) {
  if (!gl_.has_extension) return;
  Publisher& publisher = Publisher::instance();
  guarded([&] {
    for (const Query& query : choose_queries(gl_)) {
      queries_.push_back({{gl_, query}, publisher.query(query, list_counters(gl_, query))});
    }
  });
}

bool Frames::guarded(const std::function<void()>& calls) {
  constexpr int most_error_flags = 8;
  const auto drain = [this] {
    const unsigned first = gl_.get_error();
    for (int i = 0; first != 0 && i < most_error_flags && gl_.get_error() != 0; ++i) {
    }
    return first;
  };
  const unsigned programs_error = drain();
  if (held_error_ == 0 && programs_error != 0) {
    held_error_ = programs_error;
    ++held_errors;
  }
  calls();
  return drain() != 0;
}

unsigned Frames::take_held_error() {
  if (held_error_ != 0) --held_errors;
  return std::exchange(held_error_, 0);
}

void Frames::on_each_ring(void (*step)(Measured&)) {
  for (Measured& query : queries_) {
    if (!query.ring.is_on_probation()) {
      step(query);
    } else if (guarded([&] { step(query); })) {
      query.ring.fail();
    }
  }
}

void Frames::before_swap() {
  on_each_ring([](Measured& query) { query.ring.end(); });
}

void Frames::after_swap() {
  if (!gl_.has_extension) return;
  Publisher::instance().count_frame();
  on_each_ring([](Measured& query) {
    query.ring.collect(QueryRing::Flush::no, [&](const std::vector<char>& data, double seconds) {
      query.published.add(data, seconds);
    });
    query.ring.begin();
  });
}

}  // namespace gputally::intel_gl
