#include "http/negotiation.h"

#include <algorithm>

#include "host/text.h"

namespace gputally {
namespace {

struct Offer {
  std::string_view name;
  std::string_view version;
  double quality = 1;
};

// "text/plain;version=0.0.4;q=0.5, */*;q=0.1"
std::vector<Offer> parse_offers(std::string_view header) {
  std::vector<Offer> offers;
  for (const auto item : split(header, ",")) {
    const auto parts = split(item, ";");
    if (parts.empty()) continue;
    Offer& offer = offers.emplace_back(Offer{parts.front()});
    for (const auto part : parts) {
      const auto pair = split(part, "=\"");
      if (pair.size() != 2) continue;
      if (pair[0] == "q") offer.quality = parse_decimal(pair[1]).value_or(0);
      if (pair[0] == "version") offer.version = pair[1];
    }
  }
  return offers;
}

std::optional<double> quality_of(const std::vector<Offer>& offers, std::string_view name,
                                 std::string_view version = {}) {
  std::optional<double> best;
  for (const auto& offer : offers) {
    if (offer.name == name && (offer.version.empty() || offer.version == version)) {
      best = std::max(best.value_or(0), offer.quality);
    }
  }
  return best;
}

}  // namespace

Format choose_format(std::string_view accept) {
  const auto header = to_lower(accept);
  const auto offers = parse_offers(header);
  const double any = quality_of(offers, "*/*").value_or(0);
  const double text = quality_of(offers, "text/plain", "0.0.4")
                          .value_or(quality_of(offers, "text/*").value_or(any));
  if (const auto named = quality_of(offers, "application/openmetrics-text", "1.0.0")) {
    return *named > 0 && *named >= text ? Format::openmetrics : Format::text;
  }
  return text <= 0 && any > 0 ? Format::openmetrics : Format::text;
}

bool accepts_gzip(std::string_view accept_encoding) {
  const auto header = to_lower(accept_encoding);
  const auto offers = parse_offers(header);
  const double gzip = quality_of(offers, "gzip").value_or(quality_of(offers, "*").value_or(0));
  return gzip > 0 && gzip >= quality_of(offers, "identity").value_or(0);
}

std::optional<Seconds> patience_for(std::string_view timeout_header) {
  const auto timeout = parse_decimal(timeout_header);
  if (!timeout || *timeout <= 0) return std::nullopt;
  return Seconds{*timeout - std::min(*timeout / 4, 0.5)};  // the rest is for sending the page
}

}  // namespace gputally
