#include "helper/launcher.h"

#include <thread>

namespace gputally {

std::shared_ptr<Child> Launcher::start(const std::string& source, std::optional<TaskCall> task) {
  auto helper = std::make_shared<Child>(std::vector{std::string(helper_argument), source});
  // If it is gone already, its first answer will show that.
  Mailbox(helper->channel(briefing_channel)).send(Briefing{source, flags_, std::move(task)});
  return helper;
}

void Launcher::kill(const std::string& source, std::shared_ptr<Child> helper) {
  helper->kill();
  const std::lock_guard lock(mutex_);
  killed_.emplace(source, std::move(helper));
}

std::size_t Launcher::count_unkillable(const std::string& source) {
  const std::lock_guard lock(mutex_);
  std::erase_if(killed_, [](const auto& entry) { return entry.second->ending().has_value(); });
  return killed_.count(source);
}

std::string how_it_ended(Child& helper) {
  for (int tries = 0; tries < 50 && !helper.ending(); ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  const auto ending = helper.ending();
  return ending ? "ended with " + *ending : "ended";
}

}  // namespace gputally
