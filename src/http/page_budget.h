// Bounds the memory of the pages that are being made or sent, however slowly clients read them.
// Any thread.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>

namespace gputally {

class PageBudget {
 public:
  static constexpr std::size_t most_pages = 64;
  static constexpr std::size_t most_bytes = 24 << 20;

  // Holds a part of the budget for as long as it exists.
  class Ticket {
   public:
    Ticket(PageBudget& budget, std::size_t bytes) : budget_(budget), bytes_(bytes) {}
    Ticket(const Ticket&) = delete;
    Ticket& operator=(const Ticket&) = delete;
    ~Ticket();

    // Once the page is made: its size, and that of what is sent.
    void settle(std::size_t page_bytes, std::size_t held_bytes);

   private:
    PageBudget& budget_;
    std::size_t bytes_;
  };

  // Null if no room comes within half a second.
  std::unique_ptr<Ticket> admit();

 private:
  std::mutex mutex_;
  std::condition_variable freed_;
  std::size_t pages_ = 0;
  std::size_t bytes_ = 0;
  std::size_t page_bytes_ = 1 << 20;  // of the largest recent page
  bool was_crowded_ = false;
};

}  // namespace gputally
