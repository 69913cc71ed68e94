#include "cli/exporter.h"

#include <thread>

#include "cli/options.h"
#include "host/network.h"
#include "host/process.h"
#include "outputs/prometheus/page.h"
#include "outputs/prometheus/serializer.h"
#include "workloads/hidden_processes.h"

namespace gputally {

Exporter::Exporter(const Policy& policy, const Collectors& collectors)
    : policy_(policy),
      context_(collectors.make_context(true)),
      host_name_(collectors.is_demo() ? "demo" : gputally::host_name()),
      runtime_(collectors.enabled_sources(context_), policy, context_.processes,
               context_.launcher) {
  own_metrics_.gauge("gputally_build_info", version).Set(1);
  if (is_macos || is_windows || collectors.is_demo()) return;
  if (auto why = why_processes_are_hidden(context_.roots.procfs))
    surroundings_.push_back(std::move(*why));
}

void Exporter::prime() {
  // Enough for a helper to be replaced twice, or for a long line of GPUs.
  constexpr Seconds patience{45};
  const Instant deadline = after(Clock::now(), patience);
  runtime_.wait_until_primed(patience);
  if (!runtime_.has_gpus()) return;
  std::this_thread::sleep_for(
      std::clamp(policy_.tick_interval, policy_.freshness + Seconds{0.05}, Seconds{1}));
  runtime_.wait_until_primed(deadline - Clock::now());
}

View Exporter::look() {
  View view = runtime_.scrape({.wants_trends = true});
  view.surroundings = surroundings_;
  return view;
}

MetricsPage Exporter::page(Format format, Seconds patience, std::optional<Instant> last_view) {
  PageWriter writer(format, last_page_bytes_ + last_page_bytes_ / 8);
  const View view = runtime_.scrape({.patience = patience, .last_view = last_view});
  write_view(view, writer, last_view);
  write_families(own_metrics_.collect(), writer);
  auto text = std::move(writer).finish();
  last_page_bytes_ = text.size();
  // Workloads that come and go leave holes in the heap, which would otherwise stay resident.
  if (view.time - tidied_at_.load() > Seconds{60}) {
    tidied_at_ = view.time;
    give_back_memory();
  }
  return {std::move(text), view.time};
}

}  // namespace gputally
