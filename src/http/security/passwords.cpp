#include "http/security/passwords.h"

#include <crypt.h>

#include "host/text.h"
#include "http/security/openssl.h"

namespace gputally {
namespace {

constexpr std::size_t hash_length = 60;       // "$2y$10$", then the salt and the digest
constexpr std::size_t longest_password = 72;  // bcrypt ignores the rest

std::string_view cost_of(std::string_view hash) { return hash.substr(4, 2); }

const unsigned char* as_bytes(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

// "user:password"; empty for anything else.
std::string decode_basic(std::string_view authorization) {
  const auto words = split(authorization, " ");
  if (words.size() != 2 || to_lower(words[0]) != "basic") return {};
  std::string text(words[1].size(), '\0');
  const int length =
      openssl().EVP_DecodeBlock(reinterpret_cast<unsigned char*>(text.data()), as_bytes(words[1]),
                                static_cast<int>(words[1].size()));
  if (length <= 0) return {};
  const auto padding = words[1].size() - 1 - words[1].find_last_not_of('=');
  text.resize(static_cast<std::size_t>(length) - std::min<std::size_t>(padding, 2));
  return text.find('\0') == std::string::npos && contains(text, ":") ? text : "";
}

bool matches(const std::string& password, const std::string& hash) {
  crypt_data scratch{};
  const char* result = ::crypt_rn(password.c_str(), hash.c_str(), &scratch, sizeof scratch);
  return result != nullptr && openssl().CRYPTO_memcmp(result, hash.data(), hash_length) == 0;
}

// It computes one hash of each cost in use, whoever is named, so that the time tells nothing.
bool verify(const Users& users, const std::string& own_hash, const std::string& password) {
  std::map<std::string_view, const std::string*> by_cost;
  for (const auto& [name, hash] : users) by_cost[cost_of(hash)] = &hash;
  if (!own_hash.empty()) by_cost[cost_of(own_hash)] = &own_hash;
  bool is_right = false;
  for (const auto& [cost, hash] : by_cost)
    is_right |= matches(password, *hash) && hash == &own_hash;
  return is_right;
}

}  // namespace

bool is_bcrypt_hash(std::string_view text) {
  if (text.size() != hash_length || !text.starts_with("$2") || !contains("aby", text.substr(2, 1)))
    return false;
  const auto cost = parse_integer<unsigned>(cost_of(text));
  return text[3] == '$' && cost >= 4U && cost <= highest_bcrypt_cost && text[6] == '$' &&
         to_lower(text).find_first_not_of("./abcdefghijklmnopqrstuvwxyz0123456789", 7) ==
             std::string::npos;
}

bool Passwords::is_proven(const Digest& digest) {
  const std::lock_guard lock(mutex_);
  return proven_.contains(digest);
}

Passwords::Verdict Passwords::check(const Users& users, std::string_view authorization,
                                    std::string_view address) {
  const std::string pair = decode_basic(authorization);
  if (pair.empty()) return Verdict::wrong;
  const auto user = users.find(pair.substr(0, pair.find(':')));
  const std::string hash = user == users.end() ? "" : user->second;
  const std::string password = pair.substr(pair.find(':') + 1, longest_password);

  Digest digest{};
  const std::string claim = (hash.empty() ? std::string(hash_length, '-') : hash) + password;
  openssl().SHA256(as_bytes(claim), claim.size(), digest.data());
  if (is_proven(digest)) return Verdict::right;

  const bool was_checked = turnstile_.pass(address, [&] {
    if (is_proven(digest) || !verify(users, hash, password)) return;
    const std::lock_guard lock(mutex_);
    proven_.insert(digest);
  });
  if (is_proven(digest)) return Verdict::right;
  return was_checked ? Verdict::wrong : Verdict::too_many_checks;
}

}  // namespace gputally
