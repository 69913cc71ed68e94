// The contents of --web.config.file. Any thread.
// https://github.com/prometheus/exporter-toolkit/blob/master/docs/web-configuration.md
#pragma once

#include <map>
#include <optional>

#include "host/file.h"

namespace gputally {

enum class ClientAuth { none, if_given, required };
enum class TlsVersion { v1_2, v1_3 };

struct PemFile {
  Path path;  // empty for none
  std::string text;
  bool operator==(const PemFile&) const = default;
};

struct TlsConfig {
  PemFile certificate;
  PemFile key;
  PemFile client_ca;
  ClientAuth client_auth = ClientAuth::none;
  TlsVersion min_version = TlsVersion::v1_2;
  TlsVersion max_version = TlsVersion::v1_3;
  bool operator==(const TlsConfig&) const = default;
};

using Users = std::map<std::string, std::string>;  // a bcrypt hash by name

struct WebConfig {
  std::optional<TlsConfig> tls;
  Users users;
  std::string headers;  // whole lines, each ending in CRLF
  bool operator==(const WebConfig&) const = default;
};

// With the files that it names. Throws std::runtime_error, naming the line and the cause.
WebConfig read_web_config(const Path& file);

}  // namespace gputally
