#include "collectors/drm/holders.h"

#include <algorithm>

#include <fmt/format.h>

#include "collectors/drm/fdinfo.h"

namespace gputally::drm {
namespace {

// How long a process may go without a look: one that holds a card, any while a card works, and any.
constexpr Seconds holder_period{10};
constexpr Seconds working_period{50};
constexpr Seconds quiet_period{1800};
// A card's wish stands for this long, which covers the time between two of its readings.
constexpr Seconds wish_memory{5};

// The search may take this share of a core. Its cost is estimated from what it touches.
constexpr double core_share = 0.006;
constexpr Seconds most_saved{0.1};
constexpr Seconds cost_per_listed{1e-6};
constexpr Seconds cost_per_descriptor{5e-6};
constexpr Seconds usual_cost_per_look{1e-4};

constexpr unsigned drm_major = 226;
constexpr unsigned accel_major = 261;

// Most programs open what they need as they start, so looks grow rarer with age. Beside other work
// a newcomer's does not stand out, so one that is still loading is watched more closely.
Seconds pause_between_looks(Seconds age, bool may_join_work) {
  if (age < Seconds{5}) return age / (may_join_work ? 8 : 4);
  return may_join_work && age < Seconds{60} ? age / 16 : age;
}

bool is_asleep_xe(const Card& card) {
  return card.driver == "xe" && RuntimePower(card.device, {}).read().suspended;
}

// Where it can, it goes by the device node, since reading xe's fdinfo wakes the GPU.
std::string card_of(const Holder& holder, std::string_view target, const std::vector<Card>& cards) {
  const bool is_accel = target.starts_with("/dev/accel/");
  std::string node(target.substr(target.rfind('/') + 1));
  // A container may rename it.
  if (const auto minor = device_minor(holder.file("fd"), is_accel ? accel_major : drm_major))
    node = fmt::format("{}{}", is_accel ? "accel" : *minor >= 128 ? "renderD" : "card", *minor);
  const auto name_of = [&](auto is_it) {
    const auto card = std::find_if(cards.begin(), cards.end(), is_it);
    return card == cards.end() ? std::string() : card->name;
  };
  auto name = name_of([&](const Card& card) {
    return std::find(card.nodes.begin(), card.nodes.end(), node) != card.nodes.end();
  });
  if (!name.empty() || is_accel || std::any_of(cards.begin(), cards.end(), is_asleep_xe))
    return name;
  const auto info = parse_fdinfo(read_lines(holder.file("fdinfo")));
  if (!info) return {};
  // Adreno's node belongs to the display, and an SoC has one GPU.
  return name_of([&](const Card& card) {
    return info->pci_address.empty() ? !card.pci : card.has_address(info->pci_address);
  });
}

class HolderSearch : public Probe {
 public:
  explicit HolderSearch(std::shared_ptr<Holders> holders) : holders_(std::move(holders)) {}

  void read(Depth /*depth*/, Reading& out) override { holders_->search(out); }

 private:
  std::shared_ptr<Holders> holders_;
};

}  // namespace

void Holders::search(Reading& out) {
  constexpr std::size_t least_looks = 50;
  const std::lock_guard lock(mutex_);
  earn(out.time);
  run_round(least_looks, out.time);
  const auto denied = std::count_if(findings_.begin(), findings_.end(),
                                    [](const auto& entry) { return entry.second.denied; });
  out.gauge("gputally_unreadable_processes", {}, static_cast<double>(denied));
  if (denied == 0) return;
  out.missing({Quantity::workloads, "other users' processes", Cause::denied,
               "their GPU use is unknown", "grant CAP_SYS_PTRACE and CAP_DAC_READ_SEARCH"});
}

// A search that is under way may be stuck, so it is not waited for.
void Holders::attend(Attention attention, bool is_quick, Instant now) {
  constexpr Seconds shared_for{0.02};
  constexpr std::size_t least_looks = 8;
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return;
  if (attention != Attention::quiet) working_at_ = now;
  // Work that comes and goes, and that no search has explained, is not new each time.
  const bool is_news =
      attention == Attention::unexplained &&
      now - unexplained_at_ > (found_at_ >= unexplained_since_ ? wish_memory : working_period);
  if (is_news) unexplained_since_ = now;
  if (attention == Attention::unexplained) unexplained_at_ = now;
  if (!searched_at_ || !(is_news || (is_quick && now - *searched_at_ >= shared_for))) return;
  earn(now);
  // Looks at old processes stop at zero, which leaves these rounds a reserve for the young.
  if (budget_ > -most_saved / 2) run_round(least_looks, now);
}

void Holders::earn(Instant now) {
  budget_ = std::clamp<Seconds>(budget_ + core_share * (now - std::exchange(earned_at_, now)),
                                -most_saved, most_saved);
}

// Unexplained work has every process looked at once, and ever more rarely while it lasts.
ProcessTable::Round Holders::plan_round(std::size_t least_looks, Instant now) const {
  ProcessTable::Round round;
  if (now - working_at_ < wish_memory) round.stale_before = after(now, -working_period);
  if (now - unexplained_at_ < wish_memory) {
    const Seconds past_patience = std::max<Seconds>(now - unexplained_since_ - Seconds{20}, {});
    round.stale_before = std::max(round.stale_before, after(unexplained_since_, past_patience / 4));
  }
  round.most_looks =
      std::max(least_looks, static_cast<std::size_t>(std::max(budget_ / usual_cost_per_look, 0.0)));
  return round;
}

void Holders::run_round(std::size_t least_looks, Instant now) {
  const auto cards = cards_.get();
  const Seconds before = budget_;
  const std::size_t listed =
      processes_->search(Sought::gpu_files, now, plan_round(least_looks, now),
                         [&](ProcessTable::Look& due) { look(due, *cards, now); });
  budget_ -= static_cast<double>(listed) * cost_per_listed;
  if (!std::exchange(searched_at_, now)) budget_ = before;  // the first round has to see them all
  std::erase_if(findings_, [&](const auto& entry) { return !processes_->lists(entry.first); });
  ByCard by_card;
  for (const auto& [pid, known] : findings_) {
    for (const auto& [card, holder] : known.held) by_card[card].push_back(holder);
  }
  by_card_.publish(std::move(by_card));
}

void Holders::look(ProcessTable::Look& due, const std::vector<Card>& cards, Instant now) {
  const Findings known = findings_.contains(due.pid) ? findings_.at(due.pid) : Findings{};
  // What was hidden from us until now may be of any age.
  const bool may_be_old = due.predates_exporter || known.denied;
  std::vector<Held> held;
  bool uses_rocm = false;
  budget_ -= 2 * cost_per_descriptor;
  const auto error = for_each_open_file(procfs_, due.pid, [&](const OpenFile& file) {
    budget_ -= cost_per_descriptor;
    uses_rocm = uses_rocm || file.target == "/dev/kfd";
    if (!file.target.starts_with("/dev/dri/") && !file.target.starts_with("/dev/accel/")) return;
    const auto before = std::find_if(known.held.begin(), known.held.end(), [&](const Held& other) {
      return other.holder.descriptor == file.descriptor;
    });
    const bool is_old = before == known.held.end() ? may_be_old : before->holder.predates_exporter;
    Holder holder{due.pid, std::string(file.folder), std::string(file.descriptor), is_old};
    auto card = card_of(holder, file.target, cards);
    held.push_back({std::move(card), std::move(holder)});
  });
  const bool has_one_card = std::all_of(
      held.begin(), held.end(), [&](const Held& one) { return one.card == held.front().card; });
  for (Held& one : held) {
    one.holder.uses_rocm = uses_rocm;
    one.holder.has_one_card = has_one_card;
  }
  const bool is_card_working = now - working_at_ < wish_memory;
  due.next_in = std::min(pause_between_looks(due.age, is_card_working && held.empty()),
                         held.empty() ? quiet_period : holder_period);
  if (held.size() > known.held.size()) found_at_ = now;
  const bool denied = cause_of(error) == Cause::denied;
  findings_.erase(due.pid);
  if (denied || !held.empty()) findings_[due.pid] = {denied, std::move(held)};
}

std::optional<std::vector<Holder>> Holders::of(const std::string& card) {
  const auto all = by_card_.get();
  if (!all) return std::nullopt;
  return all->contains(card) ? all->at(card) : std::vector<Holder>{};
}

std::unique_ptr<Probe> make_holder_search(std::shared_ptr<Holders> holders) {
  return std::make_unique<HolderSearch>(std::move(holders));
}

}  // namespace gputally::drm
