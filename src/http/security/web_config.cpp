#include "http/security/web_config.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <functional>
#include <set>

#include <fmt/format.h>

#include "host/text.h"
#include "http/security/passwords.h"

namespace gputally {
namespace {

[[noreturn]] void reject(const YAML::Node& node, const std::string& why) {
  throw YAML::Exception(node.Mark(), why);
}

std::string text_of(const YAML::Node& node) {
  if (!node.IsScalar()) reject(node, "expected one value");
  return node.Scalar();
}

template <class Take>
void for_each_entry(const YAML::Node& map, Take take) {
  if (!map.IsMap()) reject(map, "expected lines of 'key: value'");
  std::set<std::string> seen;
  for (const auto& entry : map) {
    const auto key = text_of(entry.first);
    if (!seen.insert(key).second) reject(entry.first, fmt::format("'{}' is set twice", key));
    if (entry.second.IsNull())
      reject(entry.first, fmt::format("'{}' has no value; check the indentation", key));
    take(entry.first, entry.second);
  }
}

template <class Value>
Value choose(const YAML::Node& node, const std::map<std::string, Value>& choices) {
  std::vector<std::string> names;
  for (const auto& [name, value] : choices) {
    if (to_lower(name) == to_lower(text_of(node))) return value;
    names.push_back(name);
  }
  reject(node,
         fmt::format("'{}' is not supported; here only {}", text_of(node), fmt::join(names, ", ")));
}

using Node = const YAML::Node&;

// A key that is ignored could be one that was meant to protect.
void read_keys(Node map, const std::map<std::string, std::function<void(Node)>>& readers) {
  for_each_entry(map, [&](Node key, Node value) {
    if (!readers.contains(key.Scalar())) {
      choose(key, readers);
      reject(key, fmt::format("write '{}' in the usual letter case", key.Scalar()));
    }
    readers.at(key.Scalar())(value);
  });
}

PemFile read_pem(Node name, const Path& folder) {
  const Path path = folder / to_path(text_of(name));
  try {
    return {path, read_text_file(path)};
  } catch (const std::runtime_error& error) {
    reject(name, error.what());
  }
}

TlsConfig read_tls(Node node, const Path& folder) {
  const std::map<std::string, TlsVersion> versions{{"TLS12", TlsVersion::v1_2},
                                                   {"TLS13", TlsVersion::v1_3}};
  const std::map<std::string, ClientAuth> policies{
      {"NoClientCert", ClientAuth::none},
      {"VerifyClientCertIfGiven", ClientAuth::if_given},
      {"RequireAndVerifyClientCert", ClientAuth::required}};
  TlsConfig tls;
  read_keys(node,
            {{"cert_file", [&](Node value) { tls.certificate = read_pem(value, folder); }},
             {"key_file", [&](Node value) { tls.key = read_pem(value, folder); }},
             {"client_ca_file", [&](Node value) { tls.client_ca = read_pem(value, folder); }},
             {"client_auth_type", [&](Node value) { tls.client_auth = choose(value, policies); }},
             {"min_version", [&](Node value) { tls.min_version = choose(value, versions); }},
             {"max_version", [&](Node value) { tls.max_version = choose(value, versions); }}});
  if (tls.certificate.path.empty() || tls.key.path.empty())
    reject(node, "TLS needs both cert_file and key_file");
  if (tls.client_ca.path.empty() != (tls.client_auth == ClientAuth::none))
    reject(node, "client_ca_file and a client_auth_type that verifies go together");
  if (tls.min_version > tls.max_version) reject(node, "min_version is above max_version");
  return tls;
}

std::string read_headers(Node node) {
  std::string lines;
  const auto reader = [&](const char* name) {
    return std::pair(name, [&lines, name](Node value) {
      const auto text = text_of(value);
      if (std::any_of(text.begin(), text.end(), [](char c) { return c < ' ' || c > '~'; }))
        reject(value, "a header must be one line of ASCII");
      lines += fmt::format("{}: {}\r\n", name, text);
    });
  };
  read_keys(node, {reader("Content-Security-Policy"),
                   reader("Strict-Transport-Security"),
                   reader("X-Frame-Options"),
                   reader("X-XSS-Protection"),
                   {"X-Content-Type-Options", [](Node value) {
                      choose<bool>(value, {{"nosniff", true}});
                    }}});
  return lines;
}

Users read_users(Node node) {
  Users users;
  for_each_entry(node, [&](Node name, Node hash) {
    if (contains(name.Scalar(), ":")) reject(name, "a user's name cannot hold a colon");
    if (!is_bcrypt_hash(text_of(hash))) {
      reject(hash, fmt::format("the password of '{}' is not a bcrypt hash of cost 4 to {}; "
                               "htpasswd -nBC 10 NAME makes one",
                               name.Scalar(), highest_bcrypt_cost));
    }
    users[name.Scalar()] = hash.Scalar();
  });
  return users;
}

WebConfig parse_web_config(const std::string& text, const Path& folder) {
  auto documents = YAML::LoadAll(text);
  std::erase_if(documents, [](Node document) { return document.IsNull(); });
  if (documents.size() > 1) reject(documents[1], "only one YAML document is allowed");
  WebConfig config;
  const auto read_http = [&](Node node) {
    read_keys(node, {{"http2",
                      [](Node value) {
                        choose<bool>(value, {{"false", false}});
                      }},
                     {"headers", [&](Node value) { config.headers = read_headers(value); }}});
  };
  for (Node document : documents) {
    read_keys(document,
              {{"tls_server_config", [&](Node value) { config.tls = read_tls(value, folder); }},
               {"basic_auth_users", [&](Node value) { config.users = read_users(value); }},
               {"http_server_config", read_http}});
  }
  return config;
}

}  // namespace

WebConfig read_web_config(const Path& file) {
  const std::string text = read_text_file(file);
  try {
    WebConfig config = parse_web_config(text, file.parent_path());
    if (config.tls || !config.users.empty()) return config;
  } catch (const YAML::Exception& error) {
    const auto hint = contains(text, "\n\t") ? "; YAML is indented with spaces, not tabs"
                                             : hint_at_invisible(text);
    throw std::runtime_error(
        fmt::format("{}:{}: {}{}", file.string(), error.mark.line + 1, error.msg, hint));
  }
  throw std::runtime_error(file.string() +
                           ": it sets neither tls_server_config nor basic_auth_users");
}

}  // namespace gputally
