#include "collectors/drm/intel_pmu.h"

#include <algorithm>
#include <array>
#include <utility>

#include "host/text.h"
#include "model/vocabulary.h"

namespace gputally::drm {
namespace {

// By class number, which both drivers share.
constexpr std::array engine_kinds{engine::render, engine::copy, engine::video, engine::enhance,
                                  engine::compute};

std::optional<Pmu> find_pmu(const Card& card) {
  auto name = card.driver + "_" + card.name;
  std::replace(name.begin(), name.end(), ':', '_');
  auto pmu = Pmu::find(card.roots, name);
  if (!pmu && card.driver == "i915" && is_integrated_intel(card))
    pmu = Pmu::find(card.roots, "i915");
  return pmu;
}

}  // namespace

bool is_integrated_intel(const Card& card) { return card.name == "0000:00:02.0"; }

IntelEngines::IntelEngines(const Card& card, std::vector<unsigned> gts)
    : is_xe_(card.driver == "xe"),
      pmu_(find_pmu(card)),
      gts_(std::move(gts)),
      virtual_functions_(card.virtual_functions) {}

// Events are named as "vcs1-busy", with the class in bits 12 and up.
std::error_code IntelEngines::open_i915() {
  for (const auto& name : list_names(pmu_->events_folder())) {
    const auto config = name.ends_with("-busy") ? pmu_->config_of(name) : std::nullopt;
    if (!config || *config >> 12U >= engine_kinds.size()) continue;
    std::error_code error;
    engines_.push_back({*config >> 12U, pmu_->open(*config, error), {}});
    if (error) return error;
  }
  return {};
}

std::error_code IntelEngines::open_xe_engine(std::uint64_t gt, std::uint64_t kind,
                                             std::uint64_t instance) {
  constexpr std::uint64_t active_ticks = 2;
  constexpr std::uint64_t total_ticks = 3;
  const std::uint64_t engine = gt << 60U | kind << 20U | instance << 12U;
  std::error_code error;
  Engine opened{kind, pmu_->open(engine | active_ticks, error), {}};
  if (!error) opened.total = pmu_->open(engine | total_ticks, error);
  for (std::uint64_t function = 1; !error && function <= virtual_functions_; ++function)
    opened.busy_for_functions.push_back(pmu_->open(engine | function << 44U | active_ticks, error));
  if (!error) engines_.push_back(std::move(opened));
  return error;
}

// The kernel refuses engines that do not exist, so trying them all needs no device node.
std::error_code IntelEngines::open_xe() {
  constexpr std::uint64_t most_instances = 9;
  for (const auto gt : gts_) {
    for (std::uint64_t kind = 0; kind < engine_kinds.size(); ++kind) {
      for (std::uint64_t instance = 0; instance < most_instances; ++instance) {
        const auto error = open_xe_engine(gt, kind, instance);
        if (error && cause_of(error) != Cause::unsupported) return error;
      }
    }
  }
  return {};
}

bool IntelEngines::open(Reading& out, bool retry) {
  if (!pmu_) return false;
  if (!is_open_ && (!error_ || retry)) {
    ++openings_;
    error_ = is_xe_ ? open_xe() : open_i915();
    is_open_ = !error_;
    if (error_) engines_.clear();
  }
  if (error_) out.missing(pmu_->explain(Quantity::busy_time, "engine busy time", error_));
  return !engines_.empty();
}

bool IntelEngines::sample(Reading& out, bool retry) {
  if (!open(out, retry)) return false;
  for (std::size_t kind = 0; kind < engine_kinds.size(); ++kind) report(out, kind);
  return true;
}

std::optional<double> IntelEngines::busiest_share() {
  std::optional<double> busiest;
  for (Engine& engine : engines_) {
    auto busy = read_count(engine.busy);
    for (const Descriptor& event : engine.busy_for_functions) {
      const auto more = read_count(event);
      busy = busy && more ? std::optional(*busy + *more) : std::nullopt;
    }
    const auto total = read_count(engine.total);
    if (!busy || !total || *busy < engine.last_busy || *total <= engine.last_total) continue;
    const double share = static_cast<double>(*busy - std::exchange(engine.last_busy, *busy)) /
                         static_cast<double>(*total - std::exchange(engine.last_total, *total));
    busiest = std::max(busiest.value_or(0), std::min(share, 1.0));
  }
  return busiest;
}

void IntelEngines::report(Reading& out, std::size_t kind) const {
  CounterRule rule{.per_unit = 1e9, .drop = Drop::dip, .epoch = openings_};
  std::uint64_t sum = 0;
  int capacity = 0;
  for (std::size_t index = 0; index < engines_.size(); ++index) {
    const Engine& engine = engines_[index];
    if (engine.kind != kind) continue;
    const auto busy = read_count(engine.busy);
    if (!busy) return;
    rule.part = static_cast<unsigned>(index);
    out.counter("gpu_busy_seconds_total", {}, busy, rule);  // so the busiest engine's
    sum += *busy;
    ++capacity;
  }
  if (capacity == 0) return;
  out.counter("gpu_engine_busy_seconds_total", {engine_kinds[kind]}, sum, rule);
  out.gauge("gpu_engine_capacity", {engine_kinds[kind]}, capacity);
}

void IntelEngines::release() {
  if (!is_xe_) return;
  engines_.clear();
  is_open_ = false;
}

IntegratedEnergy::IntegratedEnergy(const Roots& roots) : pmu_(Pmu::find(roots, "power")) {
  if (!pmu_) return;
  config_ = pmu_->config_of("energy-gpu");
  joules_per_count_ =
      parse_decimal(read_text(pmu_->events_folder() / "energy-gpu.scale")).value_or(0);
}

void IntegratedEnergy::sample(Reading& out, bool retry) {
  if (!config_ || joules_per_count_ <= 0) return;
  if (!event_ && (!error_ || retry)) event_ = pmu_->open(*config_, error_);
  if (!event_) return out.missing(pmu_->explain(Quantity::power, "energy", error_));
  out.counter("gpu_energy_joules_total", {}, read_count(event_),
              {.per_unit = 1 / joules_per_count_});
}

}  // namespace gputally::drm
