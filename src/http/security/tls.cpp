#include "http/security/tls.h"

#include <fmt/format.h>

namespace gputally {
namespace {

void check_pem(bool worked, const PemFile& file, std::string_view expected) {
  const char* reason = openssl().ERR_reason_error_string(openssl().ERR_peek_error());
  openssl().ERR_clear_error();
  if (worked) return;
  throw std::runtime_error(fmt::format("{}: expected {} ({})", file.path.string(), expected,
                                       reason == nullptr ? "none found" : reason));
}

int protocol_of(TlsVersion version) {
  return version == TlsVersion::v1_2 ? TLS1_2_VERSION : TLS1_3_VERSION;
}

}  // namespace

TlsContext make_tls_context(const TlsConfig& config) {
  TlsContext owner(openssl().SSL_CTX_new(openssl().TLS_server_method()), openssl().SSL_CTX_free);
  SSL_CTX* const context = owner.get();
  if (context == nullptr) throw std::runtime_error("OpenSSL does not start");
  openssl().SSL_CTX_set_min_proto_version(context, protocol_of(config.min_version));
  openssl().SSL_CTX_set_max_proto_version(context, protocol_of(config.max_version));
  openssl().SSL_CTX_set_cipher_list(context, "ECDHE+AESGCM:ECDHE+CHACHA20");
  // A resumed session would skip the check against a renewed client CA.
  openssl().SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
  openssl().SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  openssl().SSL_CTX_set_num_tickets(context, 0);
  openssl().SSL_CTX_set_default_passwd_cb(
      context, [](char*, int, int, void*) { return -1; });  // never prompt

  check_pem(
      openssl().SSL_CTX_use_certificate_chain_file(context, config.certificate.path.c_str()) == 1,
      config.certificate, "a certificate in PEM");
  check_pem(openssl().SSL_CTX_use_PrivateKey_file(context, config.key.path.c_str(),
                                                  SSL_FILETYPE_PEM) == 1 &&
                openssl().SSL_CTX_check_private_key(context) == 1,
            config.key, "the certificate's key, in PEM and with no passphrase");
  if (config.client_auth == ClientAuth::none) return owner;

  check_pem(
      openssl().SSL_CTX_load_verify_locations(context, config.client_ca.path.c_str(), nullptr) == 1,
      config.client_ca, "certificates in PEM");
  // As in Go, an intermediate CA in the file is trusted by itself.
  openssl().X509_STORE_set_flags(openssl().SSL_CTX_get_cert_store(context),
                                 X509_V_FLAG_PARTIAL_CHAIN);
  const int if_absent =
      config.client_auth == ClientAuth::required ? SSL_VERIFY_FAIL_IF_NO_PEER_CERT : 0;
  openssl().SSL_CTX_set_verify(context, SSL_VERIFY_PEER | if_absent, nullptr);
  return owner;
}

// SSL_set_SSL_CTX brings only the certificates along.
bool switch_context(SSL* connection, SSL_CTX* context) {
  openssl().SSL_set_verify(connection, openssl().SSL_CTX_get_verify_mode(context), nullptr);
  return openssl().SSL_set_SSL_CTX(connection, context) == context &&
         openssl().SSL_set_min_proto_version(
             connection, openssl().SSL_CTX_get_min_proto_version(context)) == 1 &&
         openssl().SSL_set_max_proto_version(connection,
                                             openssl().SSL_CTX_get_max_proto_version(context)) == 1;
}

}  // namespace gputally
