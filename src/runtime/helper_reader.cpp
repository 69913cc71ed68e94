#include "runtime/helper_reader.h"

#include "helper/wire.h"

namespace gputally {
namespace {

bool ends_a_call(const Event& event) {
  return !std::holds_alternative<StepBegun>(event.what) &&
         !std::holds_alternative<DevicesExpected>(event.what);
}

}  // namespace

void HelperReader::start() {
  auto helper = launcher_->start(source_);
  for (std::size_t lane = 0; lane < mailboxes_.size(); ++lane)
    mailboxes_.at(lane).emplace(helper->channel(lane));
  const std::lock_guard lock(mutex_);
  helper_ = std::move(helper);
  if (has_ended_) launcher_->kill(source_, helper_);
}

void HelperReader::end() {
  const std::lock_guard lock(mutex_);
  if (!std::exchange(has_ended_, true) && helper_) launcher_->kill(source_, helper_);
}

std::optional<HelperDied> HelperReader::converse(const Job& job, const Report& report) {
  Mailbox& mailbox = mailboxes_.at(index_of(job.lane)).value();
  if (!mailbox.send(job)) return HelperDied{how_it_ended(*helper_), true};
  for (std::size_t done = 0; done < job.calls.size();) {
    auto event = mailbox.receive<Event>();
    if (!event) return HelperDied{how_it_ended(*helper_)};
    if (ends_a_call(*event)) ++done;
    report(std::move(*event));
  }
  return std::nullopt;
}

// The engine gives a reader no second job until the first has been answered.
void HelperReader::run(const Job& job, const Report& report) {
  std::optional<HelperDied> death;
  try {
    if (!helper_) start();
    death = converse(job, report);
  } catch (const wire::Garbled& error) {
    death = {error.what()};
  } catch (const std::system_error& error) {
    death = {std::string("cannot start: ") + error.what(), true};
  }
  if (death) report({std::move(*death)});
}

}  // namespace gputally
