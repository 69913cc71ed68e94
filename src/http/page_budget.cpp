#include "http/page_budget.h"

#include <algorithm>
#include <utility>

#include "host/process.h"

namespace gputally {

// A page needs about as much again while it is made, for the view.
std::unique_ptr<PageBudget::Ticket> PageBudget::admit() {
  std::unique_lock lock(mutex_);
  const auto has_room = [this] { return pages_ < most_pages && bytes_ < most_bytes; };
  if (!freed_.wait_for(lock, std::chrono::milliseconds(500), has_room)) return nullptr;
  auto ticket = std::make_unique<Ticket>(*this, 2 * page_bytes_);
  ++pages_;
  bytes_ += 2 * page_bytes_;
  was_crowded_ = was_crowded_ || pages_ > 2 || (pages_ > 1 && bytes_ > most_bytes / 4);
  return ticket;
}

void PageBudget::Ticket::settle(std::size_t page_bytes, std::size_t held_bytes) {
  const std::lock_guard lock(budget_.mutex_);
  budget_.page_bytes_ = std::max(page_bytes, budget_.page_bytes_ - budget_.page_bytes_ / 4);
  budget_.bytes_ += held_bytes - std::exchange(bytes_, held_bytes);
  budget_.freed_.notify_all();
}

PageBudget::Ticket::~Ticket() {
  std::unique_lock lock(budget_.mutex_);
  budget_.bytes_ -= bytes_;
  const bool has_crowd_left = --budget_.pages_ == 0 && std::exchange(budget_.was_crowded_, false);
  budget_.freed_.notify_all();
  lock.unlock();
  if (has_crowd_left) give_back_memory();
}

}  // namespace gputally
