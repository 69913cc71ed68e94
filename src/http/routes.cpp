#include "http/routes.h"

#include <stdexcept>

#include <fmt/format.h>

#include "host/text.h"
#include "http/assets.h"
#include "http/gzip.h"
#include "http/negotiation.h"

namespace gputally {
namespace {

Response too_many_pages() {
  return {.status = 503,
          .body = "Too many pages are being sent at once.\n",
          .headers = "Retry-After: 1\r\n"};
}

}  // namespace

// The allowed characters need escaping neither in a URL nor in HTML.
void check_metrics_path(std::string_view path) {
  const bool is_plain = to_lower(path).find_first_not_of(
                            "abcdefghijklmnopqrstuvwxyz0123456789/._~-") == std::string::npos;
  if (!path.starts_with('/') || !is_plain || contains(path, "//") || contains(path, "/.") ||
      path.starts_with("/-/")) {
    throw std::invalid_argument(fmt::format(
        "'{}' is not a path such as /metrics: use letters, digits and /._~- outside /-/", path));
  }
}

Response Routes::answer(const Request& request) const {
  if (request.method != "GET" && request.method != "HEAD") {
    return {.status = 405,
            .body = "Only GET and HEAD are allowed.\n",
            .headers = "Allow: GET, HEAD\r\n"};
  }
  if (request.path == endpoints_.metrics_path) return metrics(request);
  if (request.path == "/-/healthy") return {.body = "Healthy.\n"};
  if (request.path == "/-/ready") {
    if (endpoints_.is_ready()) return {.body = "Ready.\n"};
    return {.status = 503, .body = "Still looking for GPUs.\n"};
  }
  if (request.path == "/") return status();
  if (request.path == "/-/status.css")
    return {.body = std::string(status_css), .content_type = "text/css; charset=utf-8"};
  if (request.path == "/-/status.js")
    return {.body = std::string(status_js), .content_type = "text/javascript"};
  return {.status = 404,
          .body = fmt::format("Not found. Metrics are at {}\n", endpoints_.metrics_path)};
}

Response Routes::status() const {
  auto ticket = budget_.admit();
  if (!ticket) return too_many_pages();
  auto page = endpoints_.status_page();
  ticket->settle(page.size(), page.size());
  return {
      .ticket = std::move(ticket),
      .body = std::move(page),
      .content_type = "text/html; charset=utf-8",
      .headers = "Content-Security-Policy: default-src 'self'; img-src data:; base-uri 'none'\r\n"};
}

Response Routes::metrics(const Request& request) const {
  auto ticket = budget_.admit();
  if (!ticket) return too_many_pages();
  const Format format = choose_format(request.accept);
  const bool is_stored = !request.scrape_timeout.empty() && request.method == "GET";
  auto page = endpoints_.scrape(format, patience_for(request.scrape_timeout),
                                is_stored ? request.last_view : std::nullopt);
  const std::size_t page_bytes = page.text.size();
  Response response{.ticket = std::move(ticket),
                    .body = std::move(page.text),
                    .content_type = content_type(format),
                    .headers = "Vary: Accept, Accept-Encoding\r\n"};
  if (is_stored) response.view_time = page.view_time;
  if (accepts_gzip(request.accept_encoding)) {
    response.body = gzip(response.body);
    response.headers += "Content-Encoding: gzip\r\n";
  }
  response.ticket->settle(page_bytes, response.body.size());
  return response;
}

}  // namespace gputally
