#include <linux/magic.h>
#include <poll.h>
#include <sys/inotify.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <mutex>

#include "host/replacements.h"

namespace gputally {
namespace {

// One for the process, since a user may have only 128. It lasts as long as any thread may.
struct {
  std::mutex mutex;  // held to open it, and to empty it
  std::atomic<int> descriptor = -1;
  std::atomic<std::uint64_t> changes = 0;
} notifier;

}  // namespace

bool watch_for_replacements(const Path& folder) {
  struct statfs system {};
  if (::statfs(folder.c_str(), &system) != 0) return false;
  if (system.f_type == SYSFS_MAGIC) return true;  // there, the old file gives an error

  const std::lock_guard lock(notifier.mutex);
  if (notifier.descriptor < 0) notifier.descriptor = ::inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
  for (Path above = folder; above.has_relative_path(); above = above.parent_path())
    ::inotify_add_watch(notifier.descriptor, above.c_str(), IN_MOVE_SELF | IN_MASK_ADD);
  return ::inotify_add_watch(notifier.descriptor, folder.c_str(),
                             IN_MOVE | IN_DELETE | IN_MASK_ADD) >= 0;
}

std::uint64_t count_replacements() {
  pollfd queue{.fd = notifier.descriptor, .events = POLLIN};
  if (queue.fd < 0 || ::poll(&queue, 1, 0) == 0) return notifier.changes;

  // Counted before each read, so that a thread that finds the queue emptied finds the count raised.
  const std::lock_guard lock(notifier.mutex);
  std::array<char, page_bytes> events;
  do {
    ++notifier.changes;
  } while (::read(notifier.descriptor, events.data(), events.size()) > 0);
  return notifier.changes;
}

}  // namespace gputally
