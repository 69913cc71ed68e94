// HTTP basic authentication against bcrypt hashes. Any thread.
#pragma once

#include <array>
#include <set>

#include "http/security/turnstile.h"
#include "http/security/web_config.h"

namespace gputally {

// As "$2b$10$" and the rest; nothing for what Go's bcrypt takes for no hash.
std::optional<std::string> normal_bcrypt_hash(std::string_view text);
// These take a normal one.
bool is_whole_bcrypt_hash(std::string_view hash);
unsigned bcrypt_cost(std::string_view hash);

class Passwords {
 public:
  enum class Verdict { right, wrong, too_many_checks };

  // A password that was right before passes at once. Others wait their turn.
  Verdict check(const Users& users, std::string_view authorization, std::string_view address);

 private:
  using Digest = std::array<unsigned char, 32>;

  bool is_proven(const Digest& digest);

  Turnstile turnstile_{56};  // half of the server's threads
  std::mutex mutex_;
  std::set<Digest> proven_;  // of a hash with its password
};

}  // namespace gputally
