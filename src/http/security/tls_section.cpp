#include "http/security/tls_section.h"

#include <algorithm>

namespace gputally {
namespace {

void add_name(std::string& list, const std::string& name) {
  if (contains(":" + list + ":", ":" + name + ":")) return;
  list += (list.empty() ? "" : ":") + name;
}

// The suites that one version of Go or another calls secure.
void read_ciphers(Field list, TlsConfig& tls) {
  const std::map<std::string, std::string> names{
      {"TLS_AES_128_GCM_SHA256", "TLS_AES_128_GCM_SHA256"},
      {"TLS_AES_256_GCM_SHA384", "TLS_AES_256_GCM_SHA384"},
      {"TLS_CHACHA20_POLY1305_SHA256", "TLS_CHACHA20_POLY1305_SHA256"},
      {"TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA", "ECDHE-ECDSA-AES128-SHA"},
      {"TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256", "ECDHE-ECDSA-AES128-GCM-SHA256"},
      {"TLS_ECDHE_ECDSA_WITH_AES_256_CBC_SHA", "ECDHE-ECDSA-AES256-SHA"},
      {"TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384", "ECDHE-ECDSA-AES256-GCM-SHA384"},
      {"TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256", "ECDHE-ECDSA-CHACHA20-POLY1305"},
      {"TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA", "ECDHE-RSA-AES128-SHA"},
      {"TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256", "ECDHE-RSA-AES128-GCM-SHA256"},
      {"TLS_ECDHE_RSA_WITH_AES_256_CBC_SHA", "ECDHE-RSA-AES256-SHA"},
      {"TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384", "ECDHE-RSA-AES256-GCM-SHA384"},
      {"TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256", "ECDHE-RSA-CHACHA20-POLY1305"},
      {"TLS_RSA_WITH_AES_128_CBC_SHA", "AES128-SHA"},
      {"TLS_RSA_WITH_AES_128_GCM_SHA256", "AES128-GCM-SHA256"},
      {"TLS_RSA_WITH_AES_256_CBC_SHA", "AES256-SHA"},
      {"TLS_RSA_WITH_AES_256_GCM_SHA384", "AES256-GCM-SHA384"}};
  for (Field item : items_of(list)) {
    const std::string name = choose(item, names);
    add_name(name.starts_with("TLS_") ? tls.ciphers_of_1_3 : tls.ciphers_to_1_2, name);
  }
}

void read_curves(Field list, TlsConfig& tls) {
  const std::map<std::string, std::string> names{
      {"CurveP256", "P-256"}, {"CurveP384", "P-384"}, {"CurveP521", "P-521"}, {"X25519", "X25519"}};
  for (Field item : items_of(list)) add_name(tls.curves, choose(item, names));
}

ClientRules read_client_auth_type(Field field) {
  return choose<ClientRules>(field, {{"NoClientCert", {}},
                                     {"RequestClientCert", {true, false, false}},
                                     {"RequireAnyClientCert", {true, true, false}},
                                     {"RequireClientCert", {true, true, false}},
                                     {"VerifyClientCertIfGiven", {true, false, true}},
                                     {"RequireAndVerifyClientCert", {true, true, true}}});
}

TlsVersion read_version(Field field) {
  return choose<TlsVersion>(field, {{"TLS10", TlsVersion::v1_0},
                                    {"TLS11", TlsVersion::v1_1},
                                    {"TLS12", TlsVersion::v1_2},
                                    {"TLS13", TlsVersion::v1_3}});
}

// A file wins over text that is given beside it.
void read_pem_file(Field name, const Path& folder, Pem& pem) {
  if (text_of(name).empty()) return;
  const Path path = folder / to_path(text_of(name));
  try {
    pem = {path.string(), read_text_file(path)};
  } catch (const std::runtime_error& error) {
    reject(name, error.what());
  }
}

void read_pem_text(Field text, const char* key, Pem& pem) {
  if (pem.origin.empty() && !text_of(text).empty()) pem = {key, text_of(text)};
}

// The toolkit ignores the names where it asks for no certificate. Here they always restrict.
void allow_only(std::vector<std::string> names, WebConfig& config) {
  ClientRules& clients = config.tls.clients;
  if (names.empty() && !clients.is_requested) return;
  if (names.empty()) config.warnings.emplace_back("client_allowed_sans is empty: nobody is let in");
  clients = {true, true, clients.is_verified || !clients.is_requested, std::move(names)};
}

void add_warnings(bool has_settings, WebConfig& config) {
  const TlsConfig& tls = config.tls;
  const auto warn_if = [&](bool holds, const char* warning) {
    if (holds) config.warnings.emplace_back(warning);
  };
  if (!tls.is_on()) {
    warn_if(has_settings, "tls_server_config has no certificate, so TLS is off");
    warn_if(tls.clients.is_required, "client_allowed_sans needs TLS: nobody is let in");
    return;
  }
  warn_if(tls.min_version > tls.max_version,
          "min_version, max_version and cipher_suites leave no version of TLS: nobody is let in");
  warn_if(tls.clients.is_requested && !tls.clients.is_verified,
          "this client_auth_type verifies no certificate, so anyone can make one that passes");
  warn_if(tls.clients.is_verified && tls.client_ca.origin.empty(),
          "with no client_ca_file, clients' certificates are verified against the system's CAs");
}

}  // namespace

void read_tls_section(Field section, const Path& folder, WebConfig& config) {
  TlsConfig& tls = config.tls;
  bool has_auth_type = false;
  std::optional<std::vector<std::string>> names;
  read_keys(section,
            {{"cert", [&](Field value) { read_pem_text(value, "cert", tls.certificate); }},
             {"key", [&](Field value) { read_pem_text(value, "key", tls.key); }},
             {"client_ca", [&](Field value) { read_pem_text(value, "client_ca", tls.client_ca); }},
             {"cert_file", [&](Field value) { read_pem_file(value, folder, tls.certificate); }},
             {"key_file", [&](Field value) { read_pem_file(value, folder, tls.key); }},
             {"client_ca_file", [&](Field value) { read_pem_file(value, folder, tls.client_ca); }},
             {"client_auth_type",
              [&](Field value) {
                has_auth_type = !text_of(value).empty();
                if (has_auth_type) tls.clients = read_client_auth_type(value);
              }},
             {"client_allowed_sans",
              [&](Field value) {
                names.emplace();
                for (Field name : items_of(value)) names->push_back(text_of(name));
              }},
             {"min_version", [&](Field value) { tls.min_version = read_version(value); }},
             {"max_version", [&](Field value) { tls.max_version = read_version(value); }},
             {"cipher_suites", [&](Field value) { read_ciphers(value, tls); }},
             {"curve_preferences", [&](Field value) { read_curves(value, tls); }},
             {"prefer_server_cipher_suites",
              [&](Field value) { tls.prefers_own_ciphers = truth_of(value); }}});

  const bool has_ca = !tls.client_ca.origin.empty();
  const bool has_key = !tls.key.origin.empty();
  if ((tls.is_on() || has_key || has_ca || has_auth_type) && !(tls.is_on() && has_key))
    reject(section, "TLS needs both cert_file and key_file, or cert and key");
  if (has_ca && !tls.clients.is_requested)
    reject(section, "a client CA needs a client_auth_type, such as RequireAndVerifyClientCert");
  if (names) allow_only(std::move(*names), config);
  if (!tls.ciphers_of_1_3.empty() && tls.ciphers_to_1_2.empty()) tls.min_version = TlsVersion::v1_3;
  add_warnings(tls != TlsConfig{}, config);
}

}  // namespace gputally
