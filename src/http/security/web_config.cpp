#include "http/security/web_config.h"

#include <algorithm>
#include <set>

#include "flags/duration.h"
#include "http/security/passwords.h"
#include "http/security/tls_section.h"

namespace gputally {
namespace {

std::string read_headers(Field section) {
  std::string lines;
  const auto reader = [&](const char* name) {
    return std::pair(name, [&lines, name](Field value) {
      auto text = text_of(value);
      std::replace_if(
          text.begin(), text.end(), [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
      lines += fmt::format("{}: {}\r\n", name, trim(text));
    });
  };
  read_keys(section, {reader("Content-Security-Policy"),
                      reader("Strict-Transport-Security"),
                      reader("X-Frame-Options"),
                      reader("X-XSS-Protection"),
                      {"X-Content-Type-Options", [](Field value) {
                         choose<bool>(value, {{"nosniff", true}});  // which is always sent
                       }}});
  return lines;
}

void read_http_section(Field section, WebConfig& config) {
  const auto read_http2 = [&](Field value) {
    if (truth_of(value)) config.warnings.emplace_back("http2 is ignored: clients get HTTP/1.1");
  };
  read_keys(section, {{"http2", read_http2},
                      {"headers", [&](Field value) { config.headers = read_headers(value); }}});
}

void read_users(Field section, WebConfig& config) {
  constexpr unsigned slow_cost = 16;  // some seconds a check
  for_each_entry(section, [&](Field key, Field value) {
    const std::string name = text_of(key);
    const auto hash = normal_bcrypt_hash(text_of(value));
    if (!hash) {
      reject(key, fmt::format("the password of '{}' is not a bcrypt hash; "
                              "htpasswd -nBC 10 NAME makes one",
                              name));
    }
    config.users[name] = *hash;
    if (contains(name, ":") || !is_whole_bcrypt_hash(*hash)) {
      config.warnings.push_back(
          fmt::format("'{}' cannot log in: the name has a colon, or the hash is damaged", name));
    } else if (bcrypt_cost(*hash) >= slow_cost) {
      config.warnings.push_back(
          fmt::format("the hash of '{}' has so high a cost that every first login is slow", name));
    }
  });
}

// Go takes a bare number as nanoseconds, and a negative interval as no limit.
Seconds read_interval(Field field) {
  const std::string text = text_of(field);
  if (const auto count = parse_decimal(text)) return Seconds{std::max(*count, 0.0) / 1e9};
  try {
    const bool has_sign = text.starts_with('-') || text.starts_with('+');
    const Seconds length = parse_duration(text.substr(has_sign ? 1 : 0), {}, Seconds{1e10});
    return text.starts_with('-') ? Seconds{0} : length;
  } catch (const std::invalid_argument& error) {
    reject(field, error.what());
  }
}

void read_rate_limit(Field section, WebConfig& config) {
  RateLimit limit;
  const auto read_burst = [&](Field value) {
    if (std::int64_t whole = 0;
        YAML::convert<std::int64_t>::decode(value, whole))  // hexadecimal too
      limit.burst = static_cast<double>(whole);
    else if (!YAML::convert<double>::decode(value, limit.burst))
      reject(value, "expected a number");
  };
  read_keys(section, {{"burst", read_burst},
                      {"interval", [&](Field value) { limit.interval = read_interval(value); }}});
  if (limit.interval <= Seconds{0}) {
    if (limit.burst > 0) config.warnings.emplace_back("rate_limit has no interval, so it is off");
    return;
  }
  config.rate_limit = limit;
  if (limit.burst < 1) config.warnings.emplace_back("rate_limit has no burst: nobody is let in");
}

// The toolkit reads the first document alone. A section in a later one is still meant to protect.
WebConfig parse_web_config(const std::string& text, const Path& folder) {
  WebConfig config;
  std::set<std::string> seen;
  const auto section = [&](const char* name, const std::function<void(Field, WebConfig&)>& read) {
    return std::pair(name, [&config, &seen, name, read](Field value) {
      if (seen.insert(name).second) return read(value, config);
      config.warnings.push_back(fmt::format("only the first {} counts", name));
    });
  };
  const auto read_tls = [&](Field value, WebConfig& out) { read_tls_section(value, folder, out); };
  for (Field document : YAML::LoadAll(text)) {
    read_keys(
        document,
        {section("tls_server_config", read_tls), section("basic_auth_users", read_users),
         section("http_server_config", read_http_section), section("rate_limit", read_rate_limit)});
  }
  if (!config.tls.is_on() && config.users.empty())
    config.warnings.emplace_back("it sets neither TLS nor passwords");
  return config;
}

}  // namespace

WebConfig read_web_config(const Path& file) {
  std::string text = read_text_file(file);
  if (!contains(text, "\n")) std::replace(text.begin(), text.end(), '\r', '\n');
  try {
    return parse_web_config(text, file.parent_path());
  } catch (const YAML::Exception& error) {
    const auto hint = contains(text, "\n\t") ? "; YAML is indented with spaces, not tabs"
                                             : hint_at_invisible(text);
    throw std::runtime_error(
        fmt::format("{}:{}: {}{}", file.string(), error.mark.line + 1, error.msg, hint));
  }
}

}  // namespace gputally
