#include "cli/exporter.h"

#include "exposition/serializer.h"

namespace gputally {

Exporter::Exporter(const Options& options)
    : sampler_(make_sources(options.collectors), options.policy, own_metrics_) {
  own_metrics_->gauge("gputally_build_info", version).Set(1);
}

std::string Exporter::page(Format format, Seconds patience) {
  PageWriter writer(format, last_page_bytes_ + last_page_bytes_ / 8);
  sampler_.scrape(patience, [&](const Row& row) {
    writer.add(*row.metric, row.gpu_label, row.labels, row.value);
  });
  write_families(own_metrics_->collect(), writer);
  auto text = std::move(writer).finish();
  last_page_bytes_ = text.size();
  return text;
}

}  // namespace gputally
