#include "http/security/client_check.h"

#include <algorithm>
#include <memory>

namespace gputally {
namespace {

std::string_view bytes_of(const ASN1_STRING* string) {
  return {reinterpret_cast<const char*>(openssl().ASN1_STRING_get0_data(string)),
          static_cast<std::size_t>(openssl().ASN1_STRING_length(string))};
}

// As in the toolkit, a name matches letter for letter, with no wildcards.
bool is_named(X509* certificate, const std::string& allowed) {
  if (openssl().X509_check_ip_asc(certificate, allowed.c_str(), 0) == 1) return true;
  const std::unique_ptr<GENERAL_NAMES, void (*)(GENERAL_NAMES*)> names(
      static_cast<GENERAL_NAMES*>(
          openssl().X509_get_ext_d2i(certificate, NID_subject_alt_name, nullptr, nullptr)),
      openssl().GENERAL_NAMES_free);
  const auto* const stack = reinterpret_cast<const OPENSSL_STACK*>(names.get());
  for (int i = 0; i < openssl().OPENSSL_sk_num(stack); ++i) {
    const auto* const name = static_cast<const GENERAL_NAME*>(openssl().OPENSSL_sk_value(stack, i));
    const bool is_text = name->type == GEN_DNS || name->type == GEN_EMAIL || name->type == GEN_URI;
    if (is_text && bytes_of(name->d.ia5) == allowed) return true;
  }
  return false;
}

int judge(X509_STORE_CTX* chain, void* rules_of_context) {
  const auto& rules = *static_cast<const ClientRules*>(rules_of_context);
  if (rules.is_verified && openssl().X509_verify_cert(chain) != 1) return 0;
  X509* const certificate = openssl().X509_STORE_CTX_get0_cert(chain);
  const auto& names = rules.allowed_names;
  const auto is_its_name = [&](const std::string& name) { return is_named(certificate, name); };
  if (!names || std::any_of(names->begin(), names->end(), is_its_name)) return 1;
  openssl().X509_STORE_CTX_set_error(chain, X509_V_ERR_CERT_REJECTED);
  return 0;
}

void free_rules(void* /*context*/, void* rules, CRYPTO_EX_DATA* /*data*/, int /*index*/,
                long /*number*/, void* /*pointer*/) {
  delete static_cast<ClientRules*>(rules);
}

}  // namespace

void check_clients(SSL_CTX* context, const ClientRules& rules) {
  static const int slot =
      openssl().SSL_CTX_get_ex_new_index(0, nullptr, nullptr, nullptr, free_rules);
  auto* const copy = new ClientRules(rules);
  openssl().SSL_CTX_set_ex_data(context, slot, copy);
  openssl().SSL_CTX_set_cert_verify_callback(context, judge, copy);
}

}  // namespace gputally
