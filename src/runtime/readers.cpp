#include "runtime/readers.h"

#include "runtime/direct_reader.h"
#include "runtime/helper_reader.h"

namespace gputally {

std::shared_ptr<Reader> Readers::find_or_make(ReaderId id) {
  const std::lock_guard lock(mutex_);
  auto& reader = readers_[id];
  if (!reader && launcher_) reader = std::make_shared<HelperReader>(launcher_, recipe_.name);
  if (!reader) reader = std::make_shared<DirectReader>(recipe_.make);
  return reader;
}

void Readers::run(Reader& reader, const Job& job, const Reader::Report& report) {
  if (!std::holds_alternative<DiscoverCall>(job.calls.front())) return reader.run(job, report);
  destroy_ended();
  std::unique_lock lock(mutex_);
  const bool starts_helper = launcher_ && std::exchange(last_searched_, job.reader) != job.reader;
  lock.unlock();
  if (!starts_helper) return reader.run(job, report);
  search_unless_fruitless(reader, job, report);
}

void Readers::search_unless_fruitless(Reader& reader, const Job& job,
                                      const Reader::Report& report) {
  std::optional<std::string> signs;
  try {
    signs = recipe_.signs();
  } catch (const std::exception&) {
    // Then the helper has to tell.
  }
  std::unique_lock lock(mutex_);
  const auto last = fruitless_;
  lock.unlock();
  if (last && last->signs == signs && Clock::now() - last->made_at < last->stands_for)
    return report({last->result});

  reader.run(job, [&](Event event) {
    if (const auto* found = std::get_if<Discovered>(&event.what)) {
      const Discovery& discovery = found->discovery;
      const bool is_fruitless = discovery.is_spent && discovery.devices.empty() && signs &&
                                discovery.fault && discovery.fault->cause == Cause::unsupported;
      const std::lock_guard guard(mutex_);
      fruitless_.reset();
      const Seconds stands_for = last ? std::min(2 * last->stands_for, Seconds{300}) : Seconds{15};
      if (is_fruitless) fruitless_ = {*found, *signs, Clock::now(), stands_for};
    }
    report(std::move(event));
  });
}

void Readers::end(ReaderId id) {
  const std::lock_guard lock(mutex_);
  auto node = readers_.extract(id);
  if (!node) return;
  node.mapped()->end();
  if (!launcher_) ended_.push_back(std::move(node.mapped()));
}

void Readers::end_all() {
  const std::lock_guard lock(mutex_);
  for (auto& [id, reader] : std::exchange(readers_, {})) {
    reader->end();
    ended_.push_back(std::move(reader));
  }
}

void Readers::destroy_ended() {
  std::unique_lock lock(mutex_);
  const auto ended = std::exchange(ended_, {});
  lock.unlock();
}

}  // namespace gputally
