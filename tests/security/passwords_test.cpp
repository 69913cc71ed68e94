#include "http/security/passwords.h"

#include <crypt.h>

#include "tests/support/check.h"

namespace {
std::string costs_paid;
}

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names
extern "C" char* __real_crypt_rn(const char* password, const char* hash, void* scratch, int size);
extern "C" char* __wrap_crypt_rn(const char* password, const char* hash, void* scratch, int size) {
  costs_paid.append(hash + 4, 3);
  return __real_crypt_rn(password, hash, scratch, size);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace gputally::test {
namespace {

using Verdict = Passwords::Verdict;

// Python's bcrypt made these, of "a:1" and "b".
Users two_users() {
  return {{"low", "$2b$04$kgoExv3mU.X6eYfC8.Qaaug0P6YaBC3pW/PjRq6QvzVRZFUecx8uS"},
          {"high", "$2b$05$94xRx076b2S./SYLs3/0ROpTV92MVARQn9u59lbfsfgfUh9XACyPK"}};
}

TEST_CASE("a refusal costs the same work whether or not the user exists") {
  Passwords passwords;
  for (const char* header :
       {"Basic bG93Ong=" /* low:x */, "Basic aGlnaDp4" /* high:x */,
        "Basic bm9ib2R5Ong=" /* nobody:x */, "Basic bm9ib2R5OmI=" /* nobody:b */}) {
    costs_paid.clear();
    CHECK(passwords.check(two_users(), header, "") == Verdict::wrong);
    CHECK(costs_paid == "04$05$");
  }
}

TEST_CASE("a right password is hashed once, and holds only while its hash does") {
  const char* header = "Basic bG93OmE6MQ==" /* low:a:1 */;
  Passwords passwords;
  Users users = two_users();
  CHECK(passwords.check(users, header, "") == Verdict::right);
  costs_paid.clear();
  CHECK(passwords.check(users, header, "") == Verdict::right);
  CHECK(costs_paid.empty());
  users["low"] = users["high"];
  CHECK(passwords.check(users, header, "") == Verdict::wrong);
}

TEST_CASE("a malformed header is wrong") {
  Passwords passwords;
  for (const char* header : {"", "Basic", "Basic ====", "Basic !", "Bearer aGlnaDpi",
                             "Basic aGlnaA==" /* high */, "Basic aGlnaDpiAHg=" /* high:b\0x */})
    CHECK(passwords.check(two_users(), header, "") == Verdict::wrong);
}

}  // namespace
}  // namespace gputally::test
