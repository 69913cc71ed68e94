#include "engine/vigil.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/policy.h"

namespace gputally {
namespace {

constexpr Seconds stir_memory{60};
constexpr Seconds churn_memory{15};

}  // namespace

void Vigil::observe(const Statement& statement, bool has_busy_figure, bool has_unexplained_work) {
  const Instant now = statement.time;
  has_busy_figure_ = has_busy_figure;
  if (statement.busy_method && !statement.is_busy_of_clients) is_dear_ = statement.is_dear;
  if (statement.has_sign_of_load && !statement.is_busy_of_clients) {
    can_tell_ = true;
    if (!is_device_busy_) busy_since_ = now;
    is_device_busy_ = statement.load == Load::busy;
    if (is_device_busy_) worked_since_ = stirred_at_ = now;
  }
  if (statement.state == State::suspended) is_device_busy_ = false;
  observe_memory(statement);
  if (statement.clients) observe_clients(*statement.clients);

  is_unexplained_ = has_busy_figure ? has_unexplained_work : is_device_busy_ && were_clients_idle_;
  if (!is_unexplained_) return;
  // New work may be of processes too short for the usual pace. Lasting work is hidden from us.
  if (!unexplained_at_ || now - *unexplained_at_ > stir_memory)
    churning_until_ = std::max(churning_until_, after(now, Seconds{2}));
  unexplained_at_ = now;
}

// Memory can be read without waking the GPU, and changes when a program opens it.
void Vigil::observe_memory(const Statement& statement) {
  constexpr Metric used = "gpu_memory_used_bytes";
  constexpr double least_change = 4 << 20;
  std::optional<double> bytes;
  for (const auto& gauge : statement.gauges) {
    if (gauge.key.metric == used) bytes = bytes.value_or(0) + gauge.value;
  }
  if (!bytes) return;
  if (std::abs(*bytes - std::exchange(memory_bytes_, bytes).value_or(*bytes)) < least_change)
    return;
  stirred_at_ = statement.time;
  if (statement.state == State::resting) worked_since_ = statement.time;
}

void Vigil::observe_clients(const ClientWindow& window) {
  double seconds = 0;
  for (const auto& [group, work] : window.groups) {
    seconds += work.seconds;
    for (const auto& [engine, sampled] : work.sampled_seconds) seconds += sampled;
  }
  were_clients_idle_ = seconds <= idle_share * window.span();
  would_lose_time_ = !has_busy_figure_ && seconds > 0.2 * window.span();
  if (!were_clients_idle_) {
    worked_since_ = std::max(worked_since_, window.start);
    stirred_at_ = window.end;
  }
  if (window.keeps_awake) worked_since_ = window.end;
  if (window.has_churn) churned_at_ = window.end;
  if (window.has_churn &&
      window.end - worked_since_ < churn_memory / 3 + (window.end - window.start))
    churning_until_ = after(window.end, churn_memory);
}

std::optional<Seconds> Vigil::client_interval(Instant now) const {
  // Work that has just begun may be over, and its process gone, by the next tick.
  const bool is_new_work = is_device_busy_ && were_clients_idle_ && now - busy_since_ < Seconds{1};
  const bool has_newcomer = is_dear_ && now - churned_at_ < Seconds{3};
  if (now < churning_until_ || is_new_work || has_newcomer)
    return has_busy_figure_ ? 4 * quickest_tick : quickest_tick;
  return would_lose_time_ ? std::optional(8 * quickest_tick) : std::nullopt;
}

unsigned Vigil::tick_stride(Instant now) const {
  if (!is_dear_) return 1;
  return attention(now) == Attention::quiet && now - churned_at_ > stir_memory ? 4 : 2;
}

Attention Vigil::attention(Instant now) const {
  if (is_unexplained_) return Attention::unexplained;
  return can_tell_ && now - stirred_at_ > stir_memory ? Attention::quiet : Attention::working;
}

}  // namespace gputally
