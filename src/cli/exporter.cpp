#include "cli/exporter.h"

#include "outputs/prometheus/page.h"
#include "outputs/prometheus/serializer.h"

namespace gputally {

Exporter::Exporter(const Options& options, const Collectors& collectors)
    : context_(collectors.make_context(true)),
      runtime_(collectors.enabled_sources(context_), options.policy, context_.processes,
               context_.launcher) {
  own_metrics_.gauge("gputally_build_info", version).Set(1);
}

MetricsPage Exporter::page(Format format, Seconds patience, std::optional<Instant> last_view) {
  PageWriter writer(format, last_page_bytes_ + last_page_bytes_ / 8);
  const View view = runtime_.scrape({.patience = patience, .last_view = last_view});
  write_view(view, writer, last_view);
  write_families(own_metrics_.collect(), writer);
  auto text = std::move(writer).finish();
  last_page_bytes_ = text.size();
  return {std::move(text), view.time};
}

}  // namespace gputally
