#include "http/security/tls.h"

#include <fmt/format.h>

#include "host/log.h"
#include "http/security/client_check.h"

namespace gputally {
namespace {

template <class Object>
using Owned = std::unique_ptr<Object, void (*)(Object*)>;

int never_prompt(char* /*buffer*/, int /*size*/, int /*is_writing*/, void* /*data*/) { return -1; }

Owned<BIO> reader_of(const Pem& pem) {
  return {openssl().BIO_new_mem_buf(pem.text.data(), static_cast<int>(pem.text.size())),
          openssl().BIO_free_all};
}

std::vector<Owned<X509>> certificates_in(const Pem& pem) {
  std::vector<Owned<X509>> certificates;
  const auto reader = reader_of(pem);
  while (X509* next = openssl().PEM_read_bio_X509(reader.get(), nullptr, never_prompt, nullptr))
    certificates.emplace_back(next, openssl().X509_free);
  openssl().ERR_clear_error();
  return certificates;
}

void check_pem(bool worked, const Pem& pem, std::string_view expected) {
  const char* reason = openssl().ERR_reason_error_string(openssl().ERR_peek_error());
  openssl().ERR_clear_error();
  if (worked) return;
  throw std::runtime_error(fmt::format("{}: expected {} ({})", pem.origin, expected,
                                       reason == nullptr ? "none found" : reason));
}

void use_identity(SSL_CTX* context, const TlsConfig& config) {
  const auto chain = certificates_in(config.certificate);
  bool worked = !chain.empty() && openssl().SSL_CTX_use_certificate(context, chain[0].get()) == 1;
  for (std::size_t i = 1; worked && i < chain.size(); ++i)
    worked = openssl().SSL_CTX_add1_chain_cert(context, chain[i].get()) == 1;
  check_pem(worked, config.certificate, "a certificate in PEM");

  const Owned<EVP_PKEY> key(openssl().PEM_read_bio_PrivateKey(reader_of(config.key).get(), nullptr,
                                                              never_prompt, nullptr),
                            openssl().EVP_PKEY_free);
  check_pem(key && openssl().SSL_CTX_use_PrivateKey(context, key.get()) == 1 &&
                openssl().SSL_CTX_check_private_key(context) == 1,
            config.key, "the certificate's key, in PEM and with no passphrase");
}

void trust(SSL_CTX* context, const Pem& authorities) {
  X509_STORE* const store = openssl().SSL_CTX_get_cert_store(context);
  // As in Go, an intermediate CA in the file is trusted by itself.
  openssl().X509_STORE_set_flags(store, X509_V_FLAG_PARTIAL_CHAIN);
  if (authorities.origin.empty()) {
    openssl().SSL_CTX_set_default_verify_paths(context);
    return;
  }
  const auto certificates = certificates_in(authorities);
  for (const auto& certificate : certificates)
    openssl().X509_STORE_add_cert(store, certificate.get());
  if (certificates.empty())
    log_line(LogLevel::warn, "{} has no certificate in PEM: no client's is trusted",
             authorities.origin);
}

int verify_mode_of(const ClientRules& clients) {
  return (clients.is_requested ? SSL_VERIFY_PEER : 0) |
         (clients.is_required ? SSL_VERIFY_FAIL_IF_NO_PEER_CERT : 0);
}

}  // namespace

TlsContext::TlsContext(TlsConfig config)
    : config_(std::move(config)),
      context_(openssl().SSL_CTX_new(openssl().TLS_server_method()), openssl().SSL_CTX_free) {
  SSL_CTX* const context = get();
  if (context == nullptr) throw std::runtime_error("OpenSSL does not start");
  // Level 1 takes the keys that Go takes. Versions before 1.2 need level 0.
  const bool allows_old = config_.min_version < TlsVersion::v1_2;
  openssl().SSL_CTX_set_security_level(context, allows_old ? 0 : 1);
  if (config_.ciphers_to_1_2.empty()) {
    config_.ciphers_to_1_2 = "ECDHE+AESGCM:ECDHE+CHACHA20";
    if (allows_old) config_.ciphers_to_1_2 += ":ECDHE+AES+SHA1+aECDSA:ECDHE+AES+SHA1+aRSA";
  }
  // A resumed session would skip the check against a renewed client CA.
  openssl().SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
  openssl().SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  openssl().SSL_CTX_set_num_tickets(context, 0);
  use_identity(context, config_);
  if (config_.clients.is_verified) trust(context, config_.client_ca);
  check_clients(context, config_.clients);
}

// SSL_set_SSL_CTX brings only the certificates and the check of clients along.
bool TlsContext::take_over(SSL* connection) const {
  const OpenSsl& ssl = openssl();
  ssl.SSL_set_verify(connection, verify_mode_of(config_.clients), nullptr);
  if (config_.prefers_own_ciphers) ssl.SSL_set_options(connection, SSL_OP_CIPHER_SERVER_PREFERENCE);
  return ssl.SSL_set_SSL_CTX(connection, get()) == get() &&
         ssl.SSL_set_min_proto_version(connection, static_cast<int>(config_.min_version)) == 1 &&
         ssl.SSL_set_max_proto_version(connection, static_cast<int>(config_.max_version)) == 1 &&
         ssl.SSL_set_cipher_list(connection, config_.ciphers_to_1_2.c_str()) == 1 &&
         (config_.ciphers_of_1_3.empty() ||
          ssl.SSL_set_ciphersuites(connection, config_.ciphers_of_1_3.c_str()) == 1) &&
         (config_.curves.empty() ||
          ssl.SSL_set1_groups_list(connection, config_.curves.c_str()) == 1);
}

}  // namespace gputally
