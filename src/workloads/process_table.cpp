#include "workloads/process_table.h"

namespace gputally {
namespace {

// A name and a cgroup mostly change just after a process starts, so later they are read seldom.
constexpr Seconds name_period{10};
// The probes of one tick share a reading of a name.
constexpr Seconds name_freshness{0.05};
constexpr Seconds name_memory{30};

}  // namespace

// A program that shows its progress in its title would otherwise make a group of each.
void ProcessTable::keep_title(Pid pid, Description& process, Instant now) {
  std::unique_lock lock(names_mutex_);
  const auto known = titles_.find(pid);
  if (known == titles_.end() || known->second.start_time != process.start_time ||
      known->second.image != process.image) {
    lock.unlock();
    auto name = namer_.whole_name(pid, process.workload.process);
    const bool is_of_command = namer_.is_of_command(pid);
    lock.lock();
    titles_[pid] = {process.start_time, process.image, std::move(name), is_of_command};
  }
  Title& title = titles_.at(pid);
  title.asked_at = now;
  process.workload.process = title.text;
  if (title.is_of_command) process.workload = {.process = std::string(command_process)};
}

Process ProcessTable::identify(Pid pid, Instant now, std::string_view client) {
  const std::uint64_t key =
      std::uint64_t{std::hash<std::string_view>{}(client)} << 32U | static_cast<std::uint32_t>(pid);
  std::unique_lock lock(names_mutex_);
  if (now - pruned_at_ > name_period) {
    // As of the previous pruning, so that a long pause forgets nobody who was there.
    const auto is_old = [&](const auto& entry) {
      return pruned_at_ - entry.second.asked_at > name_memory - name_period;
    };
    std::erase_if(names_, is_old);
    std::erase_if(titles_, is_old);
    pruned_at_ = now;
  }
  if (const auto known = names_.find(key); known != names_.end()) {
    Name& name = known->second;
    name.asked_at = now;
    const bool is_settled = !client.empty() && now >= name.young_until;
    if (now - name.read_at < (is_settled ? name_period : name_freshness)) return name.process;
  }
  lock.unlock();
  auto found = namer_.describe(pid, now);
  if (found) keep_title(pid, *found, now);
  lock.lock();

  const auto [entry, is_new] = names_.try_emplace(key, Name{{}, after(now, name_period)});
  Name& name = entry->second;
  name.read_at = name.asked_at = now;
  name.process.is_alive = found.has_value();
  if (!found && is_new) found = namer_.unknown(pid);
  if (!found) return name.process;
  name.process.start_time = found->start_time;
  // An equal group is kept, since copies of one compare fastest.
  if (is_new || *name.process.group != found->workload)
    name.process.group = Group(std::move(found->workload));
  return name.process;
}

void name_clients(Event& event, ProcessTable& processes) {
  auto* read = std::get_if<ProbeRead>(&event.what);
  if (read == nullptr || !read->reading.clients) return;
  try {
    for (Client& client : *read->reading.clients) {
      if (!client.pid || (client.group && !processes.follows_a_command())) continue;
      Group named = processes.identify(*client.pid, read->finished).group;
      if (!client.group || named->process == command_process) client.group = std::move(named);
    }
  } catch (const std::system_error& error) {
    read->reading.clients.reset();
    read->reading.missing({Quantity::workloads, "process names", Cause::failed, error.what()});
  }
}

}  // namespace gputally
