// OpenSSL, loaded at its first use: linked, it would add 2 MiB to the RSS of exporters that never
// need it. Its macros work too, as in openssl().SSL_CTX_set_min_proto_version(). Any thread.
#pragma once

#include <openssl/err.h>
#include <openssl/sha.h>
#include <openssl/ssl.h>

#include "host/shared_library.h"

namespace gputally {

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define GPUTALLY_FUNCTION(name) decltype(&::name) name = library.require(#name)

struct OpenSsl {
  SharedLibrary library{SSL_LIB};
  GPUTALLY_FUNCTION(CRYPTO_memcmp);
  GPUTALLY_FUNCTION(ERR_clear_error);
  GPUTALLY_FUNCTION(ERR_peek_error);
  GPUTALLY_FUNCTION(ERR_reason_error_string);
  GPUTALLY_FUNCTION(EVP_DecodeBlock);
  GPUTALLY_FUNCTION(SHA256);
  GPUTALLY_FUNCTION(SSL_CTX_check_private_key);
  GPUTALLY_FUNCTION(SSL_CTX_ctrl);
  GPUTALLY_FUNCTION(SSL_CTX_free);
  GPUTALLY_FUNCTION(SSL_CTX_get_cert_store);
  GPUTALLY_FUNCTION(SSL_CTX_get_verify_mode);
  GPUTALLY_FUNCTION(SSL_CTX_load_verify_locations);
  GPUTALLY_FUNCTION(SSL_CTX_new);
  GPUTALLY_FUNCTION(SSL_CTX_set_cipher_list);
  GPUTALLY_FUNCTION(SSL_CTX_set_client_hello_cb);
  GPUTALLY_FUNCTION(SSL_CTX_set_default_passwd_cb);
  GPUTALLY_FUNCTION(SSL_CTX_set_num_tickets);
  GPUTALLY_FUNCTION(SSL_CTX_set_options);
  GPUTALLY_FUNCTION(SSL_CTX_set_verify);
  GPUTALLY_FUNCTION(SSL_CTX_use_PrivateKey_file);
  GPUTALLY_FUNCTION(SSL_CTX_use_certificate_chain_file);
  GPUTALLY_FUNCTION(SSL_ctrl);
  GPUTALLY_FUNCTION(SSL_set_SSL_CTX);
  GPUTALLY_FUNCTION(SSL_set_verify);
  GPUTALLY_FUNCTION(TLS_server_method);
  GPUTALLY_FUNCTION(X509_STORE_set_flags);
};

#undef GPUTALLY_FUNCTION

// Throws std::runtime_error where it cannot be loaded.
inline const OpenSsl& openssl() {
  static const auto* const functions = new OpenSsl;  // never unloaded
  return *functions;
}

}  // namespace gputally
