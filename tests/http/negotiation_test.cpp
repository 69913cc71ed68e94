#include "http/negotiation.h"

#include "tests/support/check.h"

namespace gputally {

TEST_CASE("OpenMetrics goes to clients that prefer it") {
  const auto* accept = GENERATE(
      // Prometheus 2 and 3
      "application/openmetrics-text;version=1.0.0,application/"
      "openmetrics-text;version=0.0.1;q=0.75,"
      "text/plain;version=0.0.4;q=0.5,*/*;q=0.1",
      "application/openmetrics-text;version=1.0.0;escaping=allow-utf-8;q=0.6,"
      "text/plain;version=1.0.0;escaping=allow-utf-8;q=0.4,text/plain;version=0.0.4;q=0.3,*/"
      "*;q=0.2",
      "Application/OpenMetrics-Text ; Version=\"1.0.0\"",
      "text/plain;q=0.1, application/openmetrics-text", "text/plain;q=0, */*");
  CAPTURE(accept);
  CHECK(choose_format(accept) == Format::openmetrics);
}

TEST_CASE("every other client gets text") {
  const auto* accept =
      GENERATE("", "*/*", "text/html,*/*;q=0.8", ";;,=,", "application/openmetrics-text;q=0",
               "application/openmetrics-text;q=0.4,text/plain;q=0.5",
               "application/openmetrics-text;version=2.0.0,text/plain;q=0.5",
               "application/openmetrics-text;q=nan");
  CAPTURE(accept);
  CHECK(choose_format(accept) == Format::text);
}

TEST_CASE("gzip follows q-values") {
  for (const auto* header : {"gzip", "br, GZIP;q=0.5", "*", "identity;q=0.1, gzip ; q=0.2"}) {
    CHECK(accepts_gzip(header));
  }
  for (const auto* header :
       {"", "br", "gzip;q=0", "gzip;q=0.000, *", "*;q=0", "gzip;q=0.2, identity"}) {
    CHECK_FALSE(accepts_gzip(header));
  }
}

TEST_CASE("part of the scraper's timeout is kept for the answer") {
  CHECK(patience_for("10") == Seconds{9.5});
  CHECK(patience_for("1.000000") == Seconds{0.75});
  for (const auto* header : {"", "0", "-3", "soon", "inf"}) CHECK_FALSE(patience_for(header));
}

}  // namespace gputally
