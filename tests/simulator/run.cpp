#include "tests/simulator/run.h"

#include <cmath>

#include "collectors/drm/drm.h"
#include "collectors/nvml/nvml.h"
#include "host/wrapped_command.h"
#include "outputs/run/measurement.h"
#include "tests/fakes/scripted_source.h"
#include "tests/support/virtual_runtime.h"

namespace gputally::simulator {
namespace {

constexpr Metric gpu_busy = "gpu_busy_seconds_total";
constexpr Metric gpu_energy = "gpu_energy_joules_total";
constexpr Metric engine_busy = "gpu_engine_busy_seconds_total";
constexpr Metric group_busy = "gpu_process_busy_seconds_total";
constexpr Metric group_energy = "gpu_process_estimated_energy_joules_total";

// Adds up the rises of every total, as a scraper does that sees each from zero.
class Scraper {
 public:
  explicit Scraper(Outcome& outcome) : outcome_(outcome) {}

  void take(const View& view) {
    for (const DeviceView& gpu : view.gpus) {
      std::set<Group> groups;
      for (const Sample& sample : gpu.samples) {
        if (sample.key.metric->origin == Origin::workload) groups.insert(sample.key.labels.group);
        if (sample.key.metric->type() == Type::counter) add(gpu, sample);
        if (sample.key.metric == Metric("gputally_missing_info") &&
            sample.key.labels[1] == "ambiguous")
          outcome_.named_ambiguity = true;
      }
      outcome_.most_groups = std::max(outcome_.most_groups, groups.size());
      if (gpu.status == GpuStatus::down) outcome_.violations.insert("the GPU is down");
    }
  }

 private:
  void add(const DeviceView& gpu, const Sample& sample) {
    const Metric metric = sample.key.metric;
    const double rise =
        sample.value -
        std::exchange(last_[{gpu.identity.gpu, sample.key, sample.born_at}], sample.value);
    if (rise < 0) outcome_.violations.insert("a total fell");
    if (metric == gpu_busy) outcome_.gpus.exported.seconds += rise;
    if (metric == gpu_energy) outcome_.gpus.exported.joules += rise;
    if (metric == Metric("gpu_unattributed_busy_seconds_total"))
      outcome_.unattributed.seconds += rise;
    if (metric == Metric("gpu_unattributed_energy_joules_total"))
      outcome_.unattributed.joules += rise;
    if (metric == Metric("gpu_allocated_seconds_total"))
      outcome_.held[sample.key.labels.group->pod].exported.seconds += rise;
    if (metric == Metric("gpu_allocation_busy_seconds_total"))
      outcome_.holders[sample.key.labels.group->pod].exported.seconds += rise;
    if (metric == Metric("gpu_allocation_energy_joules_total"))
      outcome_.holders[sample.key.labels.group->pod].exported.joules += rise;
    if (metric == group_energy)
      outcome_.pods[sample.key.labels.group->process].exported.joules += rise;
    if (metric != group_busy) return;
    outcome_.pods[sample.key.labels.group->process].exported.seconds += rise;
    // The GPU and its clients are not read at one moment.
    constexpr double slack = 0.25;
    for (const auto whole : {gpu.value(gpu_busy), gpu.value(engine_busy, sample.key.labels[0])}) {
      if (whole && sample.value > *whole + slack)
        outcome_.violations.insert("a group has more time than its GPU");
    }
  }

  Outcome& outcome_;
  std::map<std::tuple<std::string, SeriesKey, Instant>, double> last_;
};

SourceRecipe source_for(const Scene& scene, const Context& context) {
  Flags flags;
  const bool is_nvidia = std::holds_alternative<Nvidia>(scene.gpu);
  const Collector collector = is_nvidia ? nvml::collector(flags) : drm::collector();
  if (is_nvidia) flags.set("nvml.library", SIMULATED_NVML);
  return {collector.name, [collector, context] { return collector.make(context); },
          collector.needs_helper};
}

Tally true_tally_of_gpus(const Truth& truth, double time, double suspended_seconds) {
  Tally tally;
  for (const Curve& card : truth.of_card) {
    tally.seconds += card.at(time);
    tally.joules +=
        idle_watts * (time - suspended_seconds) + (busy_watts - idle_watts) * card.at(time);
  }
  return tally;
}

// It is polled as the kubelet is.
SourceRecipe scheduler_for(const Scene& scene, const Host& host, const std::string& gpu) {
  const auto read = [&](Depth, Reading& out) {
    out.holdings.emplace();
    for (const auto& [pod, span] : scene.holders) {
      if (span.holds(host.now))
        out.holdings->push_back({.device = gpu, .holder = {.pod_namespace = "team", .pod = pod}});
    }
  };
  Device device = test::scripted_device("", {.read = read});
  device.lane = Lane::background;
  return test::scripted_source("scheduler", [device](Search&) { return Discovery{{device}}; });
}

// A holder's work draws full power, and the idle time is shared by all who hold the GPU then.
void add_true_bills(const Scene& scene, const Truth& truth, Outcome& outcome) {
  constexpr double step = 0.25;
  for (int i = 0; i * step < run_seconds; ++i) {
    const Span span{i * step, (i + 1) * step};
    const auto holds = [&](const auto& holder) { return holder.second.holds(span.from); };
    const auto count =
        static_cast<double>(std::count_if(scene.holders.begin(), scene.holders.end(), holds));
    for (const auto& [pod, when] : scene.holders) {
      if (!when.holds(span.from)) continue;
      double share = 0;
      for (std::size_t program = 0; program < truth.programs.size(); ++program)
        share += truth.programs[program].pod == pod ? truth.of_program[program].share_in(span) : 0;
      outcome.held[pod].truth.seconds += step;
      outcome.holders[pod].truth.seconds += step * share;
      outcome.holders[pod].truth.joules +=
          step * (busy_watts * share + idle_watts * (1 - truth.of_card[0].share_in(span)) / count);
    }
  }
}

void check_the_books(Outcome& outcome) {
  double joules = outcome.unattributed.joules;
  for (const auto& [name, pod] : outcome.pods) {
    joules += pod.exported.joules;
    if (name == "idle" && pod.exported.seconds + pod.exported.joules > 0)
      outcome.violations.insert("a process that never worked was charged");
  }
  // The last seconds of idle power are not settled yet.
  const double unsettled = outcome.gpus.exported.joules - joules;
  if (unsettled < -1e-3 || unsettled > 2 * 20 * idle_watts)
    outcome.violations.insert("energy does not add up");
}

// The command's programs are timed to begin when it is started.
struct VirtualBench {
  View scrape() { return runtime.view(); }
  View close_books() { return runtime.view(read_deadline, true); }
  void pause(Seconds time) { runtime.run_for(time.count()); }
  void start() {}
  bool has_ended_within(Seconds time) {
    pause(std::min<Seconds>(time, ends_at - runtime.now()));
    return runtime.now() >= after(ends_at, Seconds{-1e-6});
  }

  test::VirtualRuntime& runtime;
  Instant ends_at;
};

Outcome run_command(const Scene& scene, Span command, unsigned seed) {
  const Truth truth(scene.programs, 1);
  Host host(truth, scene.is_container);
  const auto driver =
      std::visit([&](const auto& model) { return make_driver(model, host); }, scene.gpu);
  test::VirtualRuntime runtime(policy_for_run({}));
  runtime.wait(1000.37 * seed);
  const Instant zero = runtime.now();
  runtime.wait(command.from - run_lead_in.count());
  runtime.before_job = [&] { host.advance(Seconds(runtime.now() - zero).count(), *driver); };
  runtime.processes = std::make_shared<ProcessTable>(
      host.tree.roots(), WorkloadSettings{.is_of_command = [](const Path& procfs, Pid pid) {
        return descends_from(procfs, pid, Pid{Host::keeper_pid});
      }});
  runtime.add(source_for(scene, {host.tree.roots(), {{}, {}}, {}, runtime.processes}));

  VirtualBench bench{runtime, after(zero, Seconds{command.to})};
  const GpuUse use = measure_run(bench).at(0);
  Outcome outcome;
  auto& [exported, real] = outcome.pods["job"];
  exported = {use.busy_seconds.value_or(-1), use.joules.value_or(-1)};
  bool has_neighbour = false;
  for (std::size_t program = 0; program < truth.programs.size(); ++program) {
    const double seconds =
        truth.of_program[program].share_in(command) * (command.to - command.from);
    if (truth.programs[program].is_of_command) real.seconds += seconds;
    has_neighbour = has_neighbour || (!truth.programs[program].is_of_command && seconds > 0);
  }
  real.joules = busy_watts * real.seconds;
  if (use.was_shared != has_neighbour) outcome.violations.insert("it is wrong about others' use");
  return outcome;
}

}  // namespace

Outcome run(const Scene& scene, unsigned seed) {
  if (scene.command) return run_command(scene, *scene.command, seed);
  const auto* amd = std::get_if<Amd>(&scene.gpu);
  const Truth truth(scene.programs, amd != nullptr && amd->is_mi250 ? 2 : 1);
  Host host(truth, scene.is_container);
  const auto driver =
      std::visit([&](const auto& model) { return make_driver(model, host); }, scene.gpu);

  test::VirtualRuntime runtime(Policy{});
  runtime.wait(1000.37 * seed);
  const Instant start = runtime.now();
  runtime.before_job = [&] { host.advance(Seconds(runtime.now() - start).count(), *driver); };
  runtime.processes = std::make_shared<ProcessTable>(host.tree.roots(), WorkloadSettings{});
  runtime.add(source_for(scene, {host.tree.roots(), {{}, {}}, {}, runtime.processes}));

  std::string gpu;
  if (!scene.holders.empty()) runtime.add(scheduler_for(scene, host, gpu));

  Outcome outcome;
  Scraper scraper(outcome);
  for (int scrape = 1; 15 * scrape <= run_seconds; ++scrape) {
    runtime.run_for(15);
    const View view = runtime.view();
    if (!view.gpus.empty()) gpu = view.gpus.front().identity.gpu;
    scraper.take(view);
    runtime.before_job();
    outcome.gpus.truth = true_tally_of_gpus(truth, host.now, driver->suspended_seconds);
    outcome.gpus_by_scrape.push_back(outcome.gpus);
  }
  for (std::size_t program = 0; program < truth.programs.size(); ++program) {
    Tally& tally = outcome.pods[truth.programs[program].pod].truth;
    tally.seconds += truth.of_program[program].at(host.now);
    tally.joules = busy_watts * tally.seconds;
  }
  outcome.suspended_seconds = driver->suspended_seconds;
  outcome.rc6_share = driver->rc6_seconds / driver->possible_rc6_seconds;
  add_true_bills(scene, truth, outcome);
  check_the_books(outcome);
  return outcome;
}

}  // namespace gputally::simulator
