#include "http/security/security.h"

#include <utility>

#include "host/log.h"
#include "host/time.h"
#include "http/security/passwords.h"
#include "http/security/tls.h"

namespace gputally {
namespace {

bool drops_a_protection(const WebConfig& old, const WebConfig& next) {
  const ClientRules& before = old.tls.clients;
  const ClientRules& now = next.tls.clients;
  return (old.tls.is_on() && !next.tls.is_on()) || (next.users.empty() && !old.users.empty()) ||
         (before.is_required && (!now.is_required || (before.is_verified && !now.is_verified))) ||
         (before.allowed_names && !now.allowed_names);
}

class FileGuard : public Guard {
 public:
  explicit FileGuard(Path file)
      : file_(std::move(file)),
        settings_(prepare(read_web_config(file_))),
        listener_(settings_->tls) {
    if (listener_) openssl().SSL_CTX_set_client_hello_cb(listener_->get(), on_client_hello, this);
  }

  void* tls_context() override { return listener_ ? listener_->get() : nullptr; }

  Response answer(const Request& request, const Handler& next) override {
    const auto settings = current();
    auto refusal = refuse(request, settings->config);
    Response response = refusal ? std::move(*refusal) : next(request);
    response.headers += settings->config.headers;
    return response;
  }

 private:
  struct Settings {
    WebConfig config;
    std::shared_ptr<const TlsContext> tls;
  };

  std::shared_ptr<const Settings> prepare(const WebConfig& config) const {
    if (!config.users.empty()) openssl();  // so that its absence shows now
    auto settings = std::make_shared<Settings>(
        Settings{config, config.tls.is_on() ? std::make_shared<TlsContext>(config.tls) : nullptr});
    for (const auto& warning : config.warnings)
      log_line(LogLevel::warn, "{}: {}", file_.string(), warning);
    return settings;
  }

  static int on_client_hello(SSL* connection, int* /*alert*/, void* guard) {
    const auto settings = static_cast<FileGuard*>(guard)->current();
    return settings->tls->take_over(connection) ? SSL_CLIENT_HELLO_SUCCESS : SSL_CLIENT_HELLO_ERROR;
  }

  std::optional<Response> refuse(const Request& request, const WebConfig& config) {
    const auto too_many = [](const char* body) {
      return Response{.status = 429, .body = body, .headers = "Retry-After: 1\r\n"};
    };
    if (config.rate_limit && !limiter_.allows(*config.rate_limit, Clock::now()))
      return too_many("Too many requests for the web configuration's rate_limit.\n");
    if (config.tls.clients.is_required && !listener_)
      return Response{.status = 403, .body = "A client certificate is needed, but TLS is off.\n"};
    if (config.users.empty()) return std::nullopt;
    switch (passwords_.check(config.users, request.authorization, request.client_address)) {
      case Passwords::Verdict::right: return std::nullopt;
      case Passwords::Verdict::too_many_checks:
        return too_many("Too many passwords wait to be checked.\n");
      case Passwords::Verdict::wrong: break;
    }
    return Response{.status = 401,
                    .body = "A user name and password are needed.\n",
                    .headers = "WWW-Authenticate: Basic realm=\"gputally\", charset=\"UTF-8\"\r\n"};
  }

  std::shared_ptr<const Settings> current() {
    const std::lock_guard lock(mutex_);
    if (Clock::now() >= next_look_) {
      reload();
      next_look_ = after(Clock::now(), Seconds{1});
    }
    return settings_;
  }

  // A renewal writes two files, and a half-written configuration may lack its users.
  void reload() {
    try {
      const WebConfig config = read_web_config(file_);
      if (drops_a_protection(settings_->config, config))
        throw std::runtime_error("dropping TLS, passwords or a check of clients takes a restart");
      if (config != settings_->config) {
        settings_ = prepare(config);
        log_line(LogLevel::info, "{}: reloaded", file_.string());
        if (settings_->tls && !listener_)
          log_line(LogLevel::error, "{}: switching TLS on takes a restart", file_.string());
      }
      failure_.clear();
    } catch (const std::runtime_error& error) {
      if (std::exchange(failure_, error.what()) != error.what())
        log_line(LogLevel::error, "keeping the last good web configuration: {}", failure_);
    }
  }

  const Path file_;
  std::mutex mutex_;
  std::shared_ptr<const Settings> settings_;
  Instant next_look_;
  std::string failure_;
  // The server's. Each connection moves on to the current one.
  const std::shared_ptr<const TlsContext> listener_;
  RateLimiter limiter_;
  Passwords passwords_;
};

}  // namespace

std::unique_ptr<Guard> load_guard(const Path& web_config) {
  return std::make_unique<FileGuard>(web_config);
}

bool asks_for_tls(const Path& web_config) { return read_web_config(web_config).tls.is_on(); }

}  // namespace gputally
