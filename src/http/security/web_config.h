// The contents of --web.config.file. Any thread.
// https://github.com/prometheus/exporter-toolkit/blob/master/docs/web-configuration.md
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "host/file.h"
#include "http/security/rate_limiter.h"

namespace gputally {

// As on the wire, which is how OpenSSL numbers them too.
enum class TlsVersion { v1_0 = 0x301, v1_1, v1_2, v1_3 };

struct Pem {
  std::string origin;  // its file's path, or its key in the configuration; empty for none
  std::string text;
  bool operator==(const Pem&) const = default;
};

// What is asked of a client's certificate.
struct ClientRules {
  bool is_requested = false;
  bool is_required = false;
  bool is_verified = false;
  std::optional<std::vector<std::string>> allowed_names;  // subject alternative names
  bool operator==(const ClientRules&) const = default;
};

struct TlsConfig {
  bool is_on() const { return !certificate.origin.empty(); }

  Pem certificate;
  Pem key;
  Pem client_ca;
  ClientRules clients;
  TlsVersion min_version = TlsVersion::v1_2;
  TlsVersion max_version = TlsVersion::v1_3;
  // OpenSSL's names, with colons between them; empty for the defaults.
  std::string ciphers_to_1_2;
  std::string ciphers_of_1_3;
  std::string curves;
  bool prefers_own_ciphers = true;
  bool operator==(const TlsConfig&) const = default;
};

using Users = std::map<std::string, std::string>;  // a bcrypt hash by name

struct WebConfig {
  TlsConfig tls;
  Users users;
  std::optional<RateLimit> rate_limit;
  std::string headers;  // whole lines, each ending in CRLF
  // About what the toolkit accepts too, but is unlikely to do what its writer meant.
  std::vector<std::string> warnings;
  bool operator==(const WebConfig&) const = default;
};

// With the files that it names. Throws std::runtime_error, naming the line and the cause.
WebConfig read_web_config(const Path& file);

}  // namespace gputally
