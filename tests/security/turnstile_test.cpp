#include "http/security/turnstile.h"

#include <future>
#include <thread>

#include "tests/support/check.h"

namespace gputally::test {

TEST_CASE("a full line of one address lets another in next, and sends its own last caller away") {
  Turnstile turnstile(3);
  std::promise<void> at_work;
  std::promise<void> may_finish;
  std::string order;
  const auto call = [&](const char* address, char name) {
    return std::async(std::launch::async, [&, address, name] {
      return turnstile.pass(address, [&] { order += name; });
    });
  };
  const std::jthread first([&] {
    turnstile.pass("flood", [&] {
      at_work.set_value();
      may_finish.get_future().wait();
    });
  });
  at_work.get_future().wait();
  std::vector<std::future<bool>> flood;
  for (const char name : {'a', 'b', 'c'}) {
    flood.push_back(call("flood", name));
    while (turnstile.waiting() < flood.size()) std::this_thread::yield();
  }
  CHECK_FALSE(call("flood", 'd').get());
  auto scraper = call("scraper", 'S');
  CHECK_FALSE(flood[2].get());
  may_finish.set_value();
  CHECK((scraper.get() && flood[0].get() && flood[1].get()));
  CHECK(order == "Sab");
}

}  // namespace gputally::test
