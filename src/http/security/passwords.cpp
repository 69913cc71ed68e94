#include "http/security/passwords.h"

#include <crypt.h>

#include <fmt/format.h>

#include "host/text.h"
#include "http/security/openssl.h"

namespace gputally {
namespace {

constexpr std::size_t hash_length = 60;  // "$2y$10$", then the salt and the digest
constexpr std::size_t digest_at = 29;
constexpr std::size_t longest_password = 72;  // bcrypt ignores the rest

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
  return result != nullptr && openssl().CRYPTO_memcmp(result + digest_at, &hash[digest_at],
                                                      hash_length - digest_at) == 0;
}

// It computes one hash of each cost in use, whoever is named, so that the time tells nothing.
bool verify(const Users& users, const std::string& own_hash, const std::string& password) {
  std::map<unsigned, const std::string*> by_cost;
  for (const auto& [name, hash] : users) {
    if (is_whole_bcrypt_hash(hash)) by_cost[bcrypt_cost(hash)] = &hash;
  }
  if (is_whole_bcrypt_hash(own_hash)) by_cost[bcrypt_cost(own_hash)] = &own_hash;
  bool is_right = false;
  for (const auto& [cost, hash] : by_cost)
    is_right |= matches(password, *hash) && hash == &own_hash;
  return is_right;
}

}  // namespace

// Go computes every variant alike, and ignores what follows the digest.
std::optional<std::string> normal_bcrypt_hash(std::string_view text) {
  if (text.size() < hash_length - 1 || text[0] != '$' || text[1] > '2') return std::nullopt;
  text.remove_prefix(text[2] == '$' ? 3 : 4);
  const unsigned cost = parse_integer<unsigned>(text.substr(0, 2)).value_or(0);
  if (cost < 4 || cost > 31) return std::nullopt;
  return fmt::format("$2b${:02}${}", cost, text.substr(3, 53));
}

bool is_whole_bcrypt_hash(std::string_view hash) {
  return hash.size() == hash_length &&
         to_lower(hash).find_first_not_of("./abcdefghijklmnopqrstuvwxyz0123456789", 7) ==
             std::string::npos;
}

unsigned bcrypt_cost(std::string_view hash) {
  return parse_integer<unsigned>(hash.substr(4, 2)).value_or(0);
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
