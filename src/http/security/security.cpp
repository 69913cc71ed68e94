#include "http/security/security.h"

#include "host/log.h"
#include "host/time.h"
#include "http/security/passwords.h"
#include "http/security/tls.h"

namespace gputally {
namespace {

class FileGuard : public Guard {
 public:
  explicit FileGuard(Path file)
      : file_(std::move(file)),
        settings_(prepare(read_web_config(file_))),
        listener_(settings_->tls) {
    if (listener_) openssl().SSL_CTX_set_client_hello_cb(listener_.get(), on_client_hello, this);
  }

  void* tls_context() override { return listener_.get(); }

  Response answer(const Request& request, const Handler& next) override {
    const auto settings = current();
    auto refusal = refuse(request, settings->config.users);
    Response response = refusal ? std::move(*refusal) : next(request);
    response.headers += settings->config.headers;
    return response;
  }

 private:
  struct Settings {
    WebConfig config;
    TlsContext tls;
  };

  static std::shared_ptr<const Settings> prepare(const WebConfig& config) {
    return std::make_shared<Settings>(
        Settings{config, config.tls ? make_tls_context(*config.tls) : nullptr});
  }

  static int on_client_hello(SSL* connection, int* /*alert*/, void* guard) {
    const auto settings = static_cast<FileGuard*>(guard)->current();
    return switch_context(connection, settings->tls.get()) ? SSL_CLIENT_HELLO_SUCCESS
                                                           : SSL_CLIENT_HELLO_ERROR;
  }

  std::optional<Response> refuse(const Request& request, const Users& users) {
    if (users.empty()) return std::nullopt;
    switch (passwords_.check(users, request.authorization, request.client_address)) {
      case Passwords::Verdict::right: return std::nullopt;
      case Passwords::Verdict::too_many_checks:
        return Response{.status = 429,
                        .body = "Too many passwords wait to be checked.\n",
                        .headers = "Retry-After: 1\r\n"};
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
      const WebConfig& old = settings_->config;
      const auto checks_clients = [](const WebConfig& one) {
        return one.tls && one.tls->client_auth == ClientAuth::required;
      };
      if (config.tls.has_value() != old.tls.has_value() ||
          (config.users.empty() && !old.users.empty()) ||
          (checks_clients(old) && !checks_clients(config))) {
        throw std::runtime_error(
            "switching TLS, or dropping passwords or client certificates, takes a restart");
      }
      if (config != old) {
        settings_ = prepare(config);
        log_line(LogLevel::info, "{}: reloaded", file_.string());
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
  const TlsContext listener_;  // the server's; each connection moves on to the current one
  Passwords passwords_;
};

}  // namespace

std::unique_ptr<Guard> load_guard(const Path& web_config) {
  openssl();  // so that its absence stops start-up
  return std::make_unique<FileGuard>(web_config);
}

bool asks_for_tls(const Path& web_config) { return read_web_config(web_config).tls.has_value(); }

}  // namespace gputally
