// OpenSSL's functions. Its macros work too, as in openssl().SSL_set_min_proto_version(). Any
// thread. Linux's own OpenSSL is loaded at its first use: linked, it would add 2 MiB to the RSS of
// exporters that never need it.
#pragma once

#include <openssl/err.h>
#include <openssl/sha.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "host/shared_library.h"

namespace gputally {

struct OpenSsl {
// NOLINTBEGIN(bugprone-macro-parentheses)
#ifdef SSL_LIB
#define GPUTALLY_FUNCTION(name) decltype(&::name) name = library.require(#name)
  SharedLibrary library{SSL_LIB};
#else
#define GPUTALLY_FUNCTION(name) decltype(&::name) name = &::name
#endif
  // NOLINTEND(bugprone-macro-parentheses)
  GPUTALLY_FUNCTION(ASN1_STRING_get0_data);
  GPUTALLY_FUNCTION(ASN1_STRING_length);
  GPUTALLY_FUNCTION(BIO_free_all);
  GPUTALLY_FUNCTION(BIO_new_mem_buf);
  GPUTALLY_FUNCTION(CRYPTO_get_ex_new_index);
  GPUTALLY_FUNCTION(CRYPTO_memcmp);
  GPUTALLY_FUNCTION(ERR_clear_error);
  GPUTALLY_FUNCTION(ERR_peek_error);
  GPUTALLY_FUNCTION(ERR_reason_error_string);
  GPUTALLY_FUNCTION(EVP_DecodeBlock);
  GPUTALLY_FUNCTION(EVP_PKEY_free);
  GPUTALLY_FUNCTION(GENERAL_NAMES_free);
  GPUTALLY_FUNCTION(OPENSSL_sk_num);
  GPUTALLY_FUNCTION(OPENSSL_sk_value);
  GPUTALLY_FUNCTION(PEM_read_bio_PrivateKey);
  GPUTALLY_FUNCTION(PEM_read_bio_X509);
  GPUTALLY_FUNCTION(SHA256);
  GPUTALLY_FUNCTION(SSL_CTX_check_private_key);
  GPUTALLY_FUNCTION(SSL_CTX_ctrl);
  GPUTALLY_FUNCTION(SSL_CTX_free);
  GPUTALLY_FUNCTION(SSL_CTX_get_cert_store);
  GPUTALLY_FUNCTION(SSL_CTX_new);
  GPUTALLY_FUNCTION(SSL_CTX_set_cert_verify_callback);
  GPUTALLY_FUNCTION(SSL_CTX_set_client_hello_cb);
  GPUTALLY_FUNCTION(SSL_CTX_set_default_verify_paths);
  GPUTALLY_FUNCTION(SSL_CTX_set_ex_data);
  GPUTALLY_FUNCTION(SSL_CTX_set_num_tickets);
  GPUTALLY_FUNCTION(SSL_CTX_set_options);
  GPUTALLY_FUNCTION(SSL_CTX_set_security_level);
  GPUTALLY_FUNCTION(SSL_CTX_use_PrivateKey);
  GPUTALLY_FUNCTION(SSL_CTX_use_certificate);
  GPUTALLY_FUNCTION(SSL_ctrl);
  GPUTALLY_FUNCTION(SSL_set_SSL_CTX);
  GPUTALLY_FUNCTION(SSL_set_cipher_list);
  GPUTALLY_FUNCTION(SSL_set_ciphersuites);
  GPUTALLY_FUNCTION(SSL_set_options);
  GPUTALLY_FUNCTION(SSL_set_verify);
  GPUTALLY_FUNCTION(TLS_server_method);
  GPUTALLY_FUNCTION(X509_STORE_CTX_get0_cert);
  GPUTALLY_FUNCTION(X509_STORE_CTX_set_error);
  GPUTALLY_FUNCTION(X509_STORE_add_cert);
  GPUTALLY_FUNCTION(X509_STORE_set_flags);
  GPUTALLY_FUNCTION(X509_check_ip_asc);
  GPUTALLY_FUNCTION(X509_free);
  GPUTALLY_FUNCTION(X509_get_ext_d2i);
  GPUTALLY_FUNCTION(X509_verify_cert);
#undef GPUTALLY_FUNCTION
};

// Throws std::runtime_error where it cannot be loaded.
inline const OpenSsl& openssl() {
  static const auto* const functions = new OpenSsl;  // never unloaded
  return *functions;
}

}  // namespace gputally
