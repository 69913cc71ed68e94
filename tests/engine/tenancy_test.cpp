#include "tests/fakes/scripted_source.h"
#include "tests/support/check.h"
#include "tests/support/virtual_runtime.h"

namespace gputally::test {
namespace {

// A GPU that draws 50 W idle and 250 W busy, and a scheduler.
struct Cluster : VirtualRuntime {
  Cluster() : VirtualRuntime(in_step(4)) {
    add(scripted_device("g", {.read = [this](Depth, Reading& out) { read(out); }}));
    add(scripted_device("", {.read = [this](Depth, Reading& out) { out.holdings = holdings; }}),
        "scheduler");
    tick(30);
  }

  void read(Reading& out) {
    const double span = out.elapsed.value_or(Seconds{}).count();
    if (is_lost) {
      out.lost = "it fell off the bus";
      return;
    }
    out.gauge("gpu_utilization_ratio", {}, load);
    out.gauge("gpu_power_watts", {}, 50 + 200 * load);
    out.slice_names.emplace();
    for (const auto& [partition, slice] : slices) {
      out.slice_names->push_back({partition, "slice-" + partition});
      out.gauge("gpu_partition_memory_size_bytes", {partition}, slice.first * 1e9);
      out.level("gpu_partition_busy_seconds_total", {partition}, slice.second);
    }
    if (!worker.empty())
      out.clients = {
          {.id = "1", .group = Group({.pod = worker}), .busy_seconds = {{"compute", load * span}}}};
  }

  void give(const std::map<std::string, std::string>& devices_of_pods) {
    holdings.emplace();
    for (const auto& [pod, device] : devices_of_pods)
      holdings->push_back(
          {.scheduler = "test", .id = device, .device = device, .holder = {.pod = pod}});
  }

  static std::string key(const std::string& family, const std::string& pod,
                         const std::string& partition = "") {
    return family + "{" + (partition.empty() ? "" : "partition=\"" + partition + "\",") +
           "workload_pod=\"" + pod + "\"}";
  }
  double held(const std::string& pod) { return scrape()[key("gpu_allocated_seconds_total", pod)]; }
  double busy(const std::string& pod, const std::string& partition = "") {
    return scrape()[key("gpu_allocation_busy_seconds_total", pod, partition)];
  }
  double joules(const std::string& pod, const std::string& partition = "") {
    return scrape()[key("gpu_allocation_energy_joules_total", pod, partition)];
  }
  static auto about(double value) { return Approx(value).epsilon(0.01).margin(1); }

  double load = 0;
  bool is_lost = false;
  std::string worker;                                       // the pod whose process can be seen
  std::map<std::string, std::pair<double, double>> slices;  // size and load
  std::optional<std::vector<Holding>> holdings;
};

}  // namespace

TEST_CASE_METHOD(Cluster,
                 "a sole holder gets all, with no process in sight, until the next one does") {
  load = 0.5;
  give({{"a", "g"}});
  tick(300);
  give({{"b", "g"}});
  tick(200);
  CHECK(held("a") == about(300));
  CHECK(busy("a") == about(150));
  CHECK(joules("a") == about(300 * 150));
  CHECK(joules("b") == about(200 * 150));
  CHECK(scrape().count("gpu_allocation_info") == 1);
  tick(1300);
  CHECK(scrape().count("gpu_allocated_seconds_total") == 1);
}

TEST_CASE_METHOD(Cluster, "sharers get their own use, and equal parts of idle energy") {
  worker = "a";
  give({{"a", "g"}, {"b", "g"}});
  tick(300);
  load = 1;
  tick(300);
  give({});
  tick(2);
  CHECK(busy("a") == about(300));
  CHECK(busy("b") == 0);
  CHECK(joules("a") == about(300 * 25 + 300 * 250));
  CHECK(joules("b") == about(300 * 25));
}

TEST_CASE_METHOD(Cluster, "sharers whose processes cannot be seen are not called idle") {
  load = 1;
  give({{"a", "g"}, {"b", "g"}});
  tick(300);
  CHECK(scrape().count("gpu_allocation_busy_seconds_total") == 0);
  give({});
  tick(2);
  CHECK(joules("a") == about(300 * 125));
  CHECK(joules("b") == about(300 * 125));
}

TEST_CASE_METHOD(Cluster, "slices share idle energy by size, and the rest by work") {
  slices = {{"1", {4, 0.5}}, {"2", {2, 0}}, {"3", {2, 0}}};
  load = 0.25;
  give({{"a", "slice-1"}, {"b", "slice-2"}, {"rest", "g"}});
  tick(400);
  CHECK(busy("a", "1") == about(200));
  CHECK(busy("b", "2") == 0);
  CHECK(joules("a", "1") == about(400 * (25 + 50)));
  CHECK(joules("b", "2") == about(400 * 12.5));
  CHECK(joules("rest") == about(400 * 12.5));
}

TEST_CASE_METHOD(Cluster, "a GPU that is down is still held, and a silent scheduler's word fades") {
  give({{"a", "g"}});
  tick(10);
  is_lost = true;
  holdings.reset();
  tick(280);
  CHECK(scrape().count("gpu_allocation_info") == 1);
  CHECK(held("a") == about(290));
  tick(40);
  CHECK(scrape().count("gpu_allocation_info") == 0);
}

TEST_CASE_METHOD(Cluster,
                 "holders past the cap lose no time, and a new bill is born after the last view") {
  const Instant viewed = view().time;
  for (int pod = 0; pod < 30; ++pod) {
    give({{std::to_string(pod), "g"}});
    tick(2);
  }
  double all = 0;
  const View last = view();
  for (const Sample& sample : last.gpus.at(0).samples) {
    if (sample.key.metric != Metric("gpu_allocated_seconds_total")) continue;
    all += sample.value;
    CHECK(sample.born_at > viewed);
  }
  CHECK(all == about(59));
  CHECK(scrape().count("gpu_allocated_seconds_total") == 5);
}

TEST_CASE_METHOD(Cluster, "an unknown id is logged only once it has lasted") {
  give({{"a", "elsewhere"}});
  tick(30);
  CHECK(scrape()[R"(gputally_unresolved_allocations{scheduler="test"})"] == 1);
  CHECK(logged("elsewhere") == 0);
  tick(120);
  CHECK(logged("elsewhere") == 1);
}

}  // namespace gputally::test
