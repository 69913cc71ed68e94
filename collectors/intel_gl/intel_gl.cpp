#include "collectors/intel_gl/intel_gl.h"

#include <algorithm>

#include <fmt/format.h>

#include "collectors/intel_gl/headless.h"
#include "collectors/intel_gl/query_ring.h"
#include "collectors/intel_gl/totals.h"

namespace gputally::intel_gl {
namespace {

// Any other query would report the zeros of our own idle context.
Query choose_global(const Gl& gl, const std::string& name) {
  auto queries = list_queries(gl);
  std::erase_if(queries, [&](const Query& query) {
    return !query.is_global || (!name.empty() && query.name != name);
  });
  if (queries.empty()) {
    throw std::runtime_error(
        (name.empty() ? "every query" : "'" + name + "' is missing or") +
        std::string(" has context scope only; preload libgputally-gl.so instead"));
  }
  const auto basic = std::find_if(queries.begin(), queries.end(),
                                  [](const Query& query) { return query.is_basic_render_set(); });
  return basic == queries.end() ? queries.front() : *basic;
}

struct GlobalQuery {
  explicit GlobalQuery(const std::string& name)
      : query(choose_global(context.gl(), name)),
        totals(query, list_counters(context.gl(), query)),
        ring(context.gl(), query) {
    context.gl().get_error();  // from a query that could not be described
  }

  HeadlessContext context;
  Query query;
  Totals totals;
  QueryRing ring;
};

class GlobalProbe : public Probe {
 public:
  explicit GlobalProbe(std::string query) : name_(std::move(query)) {}

  void read(Depth /*depth*/, Reading& out) override {
    if (!global_ && !fault_) start();
    if (global_) sample(out);
    if (fault_) out.missing(*fault_);
  }

 private:
  // Once only, since each attempt wakes the GPU.
  void start() {
    try {
      global_.emplace(name_);
    } catch (const std::runtime_error& error) {
      fault_ = {Quantity::other, "global GL counters", Cause::unsupported, error.what()};
    }
  }

  void sample(Reading& out) {
    Totals& totals = global_->totals;
    QueryRing& ring = global_->ring;
    ring.end();
    ring.begin();
    ring.collect(QueryRing::Flush::yes,
                 [&](const std::vector<char>& data, double seconds) { totals.add(data, seconds); });
    if (global_->context.gl().get_error() != 0 || ring.has_failed()) {
      fault_ = {Quantity::other, "global GL counters", Cause::denied,
                "the driver refused the counter stream, which another program may hold"};
      return global_.reset();
    }
    if (ring.is_on_probation()) return;
    for (const auto& [family, counter, value] : totals.lines()) {
      auto key = series_key(family.metric, {global_->query.name, counter}, everyone_);
      if (family.metric->type() != Type::counter) {
        out.gauges.push_back({std::move(key), value});
      } else {  // as rises, so that the total outlasts this helper
        const double rise = value - std::exchange(reported_[key], value);
        out.happenings.push_back({std::move(key), std::max(rise, 0.0)});
      }
    }
  }

  const Group everyone_{{.process = "(all)"}};
  std::map<SeriesKey, double> reported_;
  std::string name_;
  std::optional<GlobalQuery> global_;
  std::optional<Missing> fault_;
};

// A GL context belongs to one thread, as each lane of a helper has.
std::unique_ptr<Source> make_source(const std::string& query) {
  return std::make_unique<FixedSource>(
      std::vector<Device>{{.open = [query] { return std::make_unique<GlobalProbe>(query); },
                           .lane = Lane::background,
                           .subject = "global GL counters"}});
}

std::string describe_counters() {
  const HeadlessContext context;
  std::string text = context.renderer() + "\n";
  for (const Query& query : list_queries(context.gl())) {
    text +=
        fmt::format("\n{} (scope: {})\n", query.name, query.is_global ? "global" : "context only");
    for (const Counter& counter : list_counters(context.gl(), query)) {
      text += fmt::format("  {} [{}] as {}\n      {}\n", counter.name,
                          counter.unit.empty() ? "no unit" : counter.unit,
                          meaning_of(counter, query).family.metric->name, counter.description);
    }
  }
  return text;
}

}  // namespace

Collector collector(Flags& flags) {
  const auto query = std::make_shared<std::string>();  // empty for the basic render set
  flags.text("intel_gl.query", "NAME", "The global GL query to sample", *query);
  return {.name = "intel_gl",
          .description = "Intel GL queries that see the whole GPU, which Mesa's do not",
          .make = [=](const Context& /*context*/) { return make_source(*query); },
          .is_on_by_default = false,
          .needs_helper = true,
          .tasks = {{"gl-counters", "List the GPU's GL_INTEL_performance_query counters",
                     [](const auto& /*arguments*/) { return describe_counters(); }}}};
}

}  // namespace gputally::intel_gl
