#include "collectors/demo/applications.h"

#include <cmath>

namespace gputally::demo {
namespace {

constexpr double mib = 1U << 20U;

class ApplicationsProbe : public Probe {
 public:
  void read(Depth depth, Reading& out) override {
    if (depth != Depth::full) return;
    out_ = &out;
    const double uptime = 600 + Seconds(Clock::now() - start_).count();
    group_ = Group({.process = "inference-gateway.jar", .pid = "4242"});
    describe_jvm(uptime);
    describe_own_counters(uptime);
    group_ = Group({.process = "blender"});
    describe_frames(uptime);
    out.gauge("gputally_jvms_without_perfdata", {}, 0);
    out.gauge("gputally_perfdata_dropped_processes", {}, 0);
    out.gauge("gputally_perfdata_dropped_counters", {}, 0);
    out.gauge("gputally_unreadable_processes", {}, 0);
    out.gauge("gputally_foreign_gpu_info", {"0000:ca:00.0", "passed_through"}, 1);
    out.count("gputally_helper_restarts_total", {"demo", "crash"}, 0);
    out.gauge("gputally_helper_resident_memory_bytes", {"demo"}, 24 * mib);
  }

 private:
  void put(Metric metric, LabelValues labels, double value) const {
    out_->gauges.push_back({series_key(metric, labels, group_), value});
  }

  void describe_jvm(double uptime) const {
    const double collections = std::floor(uptime / 20);
    const double eden = std::round(std::fmod(uptime, 20) * 15) * mib;
    put("jvm_runtime_info", {"21.0.5", "demo"}, 1);
    put("jvm_start_time_seconds", {}, started_);
    put("jvm_gc_collection_seconds_count", {"G1 Young Generation"}, collections);
    put("jvm_gc_collection_seconds_sum", {"G1 Young Generation"}, collections * 0.012);
    put("jvm_memory_used_bytes", {"heap"}, eden + 410 * mib);
    put("jvm_memory_committed_bytes", {"heap"}, 1024 * mib);
    put("jvm_memory_max_bytes", {"heap"}, 2048 * mib);
    put("jvm_memory_pool_used_bytes", {"G1 Eden Space"}, eden);
    put("jvm_memory_pool_used_bytes", {"G1 Old Gen"}, 410 * mib);
    put("jvm_memory_pool_committed_bytes", {"G1 Old Gen"}, 640 * mib);
    put("jvm_memory_pool_max_bytes", {"G1 Old Gen"}, 2048 * mib);
    put("jvm_threads_current", {}, 48);
    put("jvm_threads_daemon", {}, 31);
    put("jvm_threads_peak", {}, 52);
    put("jvm_threads_started_total", {}, 60 + collections);
    put("jvm_classes_currently_loaded", {}, 9120);
    put("jvm_classes_loaded_total", {}, 9150);
    put("jvm_classes_unloaded_total", {}, 30);
    put("jvm_compilation_time_seconds_total", {}, 4 * std::log(uptime));
    put("jvm_safepoints_total", {}, 2 * collections);
    put("jvm_safepoint_seconds_total", {}, collections * 0.013);
    put("jvm_safepoint_sync_seconds_total", {}, collections * 0.0004);
  }

  void describe_own_counters(double uptime) const {
    put("perfdata_events_total", {"gateway.requests"}, std::floor(uptime * 85));
    put("perfdata_current_events", {"gateway.waiting"}, std::round(4 + 3 * std::sin(uptime / 9)));
    put("perfdata_bytes_total", {"gateway.received"}, std::floor(uptime * 3e5));
    put("perfdata_size_bytes", {"gateway.cache"}, 96 * mib);
    put("perfdata_seconds_total", {"gateway.waited"}, uptime * 0.3);
    put("perfdata_duration_seconds", {"gateway.lastBatch"}, 0.04);
    put("perfdata_frequency_hertz", {"gateway.batchRate"}, 25);
    put("perfdata_units_total", {"gateway.tokens"}, std::floor(uptime * 4000));
    put("perfdata_value", {"gateway.batchSize"}, 16);
    put("perfdata_string_info", {"gateway.model", "demo"}, 1);
  }

  void describe_frames(double uptime) const {
    constexpr std::string_view query = "Render Metrics Basic set";
    const double frames = std::floor(uptime * 60);
    put("gpu_gl_frames_total", {}, frames);
    put("gpu_gl_measured_frames_total", {query}, frames);
    put("gpu_gl_measured_seconds_total", {query}, frames * 0.009);
    put("gpu_gl_seconds_total", {query, "GPU Time Elapsed"}, frames * 0.009);
    put("gpu_gl_active_seconds_total", {query, "EU Active"}, frames * 0.006);
    put("gpu_gl_cycles_total", {query, "GPU Core Clocks"}, frames * 1.1e7);
    put("gpu_gl_events_total", {query, "Rasterized Pixels"}, frames * 5e6);
    put("gpu_gl_bytes_total", {query, "GTI Read Throughput"}, frames * 7e7);
    put("gpu_gl_clock_seconds", {query, "Begin Time"}, std::floor(uptime));
    put("gpu_gl_value", {query, "Report Reason"}, 1);
  }

  const Instant start_ = Clock::now();
  const double started_ = std::round(unix_seconds()) - 600;
  Reading* out_ = nullptr;
  Group group_;
};

}  // namespace

std::unique_ptr<Probe> make_applications_probe() { return std::make_unique<ApplicationsProbe>(); }

}  // namespace gputally::demo
