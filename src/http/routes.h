// What each path answers, apart from any socket. Any thread.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "host/time.h"
#include "http/page_budget.h"
#include "outputs/prometheus/page_writer.h"

namespace gputally {

struct Request {
  std::string_view method;
  std::string_view path;
  std::string accept;
  std::string accept_encoding;
  std::string scrape_timeout;
  std::string_view authorization;
  std::string_view client_address;
  std::optional<Instant> last_view;  // as given to this connection
};

struct Response {
  int status = 200;
  std::shared_ptr<PageBudget::Ticket> ticket;  // before the body, so that it goes after it
  std::string body;
  std::string_view content_type = "text/plain; charset=utf-8";
  std::string headers;  // whole lines, each ending in CRLF
  // Set for a scraper that stores what it gets, whose connection is then kept.
  std::optional<Instant> view_time;
};

using Handler = std::function<Response(const Request&)>;  // called on many threads at once

struct MetricsPage {
  std::string text;
  Instant view_time;
};

struct Endpoints {
  std::string metrics_path;
  std::function<MetricsPage(Format, std::optional<Seconds> patience,
                            std::optional<Instant> last_view)>
      scrape;
  std::function<bool()> is_ready;
  std::function<std::string()> status_page;
};

// Throws std::invalid_argument with the cause.
void check_metrics_path(std::string_view path);

class Routes {
 public:
  explicit Routes(Endpoints endpoints) : endpoints_(std::move(endpoints)) {}

  Response answer(const Request& request) const;

 private:
  Response metrics(const Request& request) const;
  Response status() const;

  Endpoints endpoints_;
  mutable PageBudget budget_;
};

}  // namespace gputally
