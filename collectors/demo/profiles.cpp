#include "collectors/demo/profiles.h"

namespace gputally::demo {
namespace {

void describe_stage(Reading& out, std::string_view profile, std::string_view number,
                    std::string_view kernel, double share, double size) {
  out.gauge("gpu_shader_command_buffer_seconds", {profile, number}, 0.009 * size * share);
  out.gauge("gpu_shader_kernel_dispatches", {profile, kernel, number}, 96);
  out.gauge("gpu_shader_kernel_registers", {profile, kernel, number, "temporary"},
            160 * share * size);
  out.gauge("gpu_shader_kernel_spilled_bytes", {profile, kernel, number}, 256 * (size - 1));
  out.gauge("gpu_shader_kernel_threadgroup_memory_bytes", {profile, kernel, number}, 4096);
  out.gauge("gpu_shader_kernel_instructions", {profile, kernel, number}, 1600 * share * size);
  out.gauge("gpu_shader_kernel_instructions_by_kind", {profile, kernel, number, "alu"},
            1200 * share * size);
  out.gauge("gpu_shader_kernel_compile_seconds", {profile, kernel, number}, 0.08 * share);
  out.gauge("gpu_shader_encoder_info", {profile, number, kernel}, 1);
  out.gauge("gpu_shader_encoder_dispatches", {profile, number}, 96);
  out.gauge("gpu_shader_encoder_cycles_ratio", {profile, number}, share);
  out.gauge("gpu_shader_encoder_cost_ratio", {profile, number}, share);
  out.gauge("gpu_shader_encoder_occupancy_ratio", {profile, number, "Kernel Occupancy"},
            0.5 / size);
  out.gauge("gpu_shader_encoder_limiter_ratio", {profile, number, "ALU Limiter"}, share);
  out.gauge("gpu_shader_encoder_column_ratio", {profile, number, "Buffer L1 Miss Rate"}, 0.12);
  out.gauge("gpu_shader_encoder_column_bytes", {profile, number, "Bytes Read From Device Memory"},
            8e7 * share);
  out.gauge("gpu_shader_encoder_column_bytes_per_second", {profile, number, "GPU Read Bandwidth"},
            9e9);
  out.gauge("gpu_shader_encoder_column_seconds", {profile, number, "GPU Time"},
            0.009 * size * share);
  out.gauge("gpu_shader_encoder_column_value", {profile, number, "Kernel Invocations"}, 8192);
}

class ProfilesProbe : public Probe {
 public:
  void read(Depth /*depth*/, Reading& out) override {
    for (const auto& [profile, size] :
         {std::pair{"build-41.gputrace", 1.0}, {"build-42.gputrace", 1.25}}) {
      out.gauge("gpu_shader_profile_info", {profile, "stream_data", "Apple M4 Max", "demo"}, 1);
      out.gauge("gpu_shader_omitted_columns", {profile}, 0);
      out.gauge("gpu_shader_profile_error", {profile}, 0);
      out.gauge("gpu_shader_capture_timestamp_seconds", {profile}, 1.7e9 + 86400 * size);
      out.gauge("gpu_shader_command_buffers", {profile}, 2);
      out.gauge("gpu_shader_encoders", {profile}, 2);
      out.gauge("gpu_shader_pipelines", {profile}, 2);
      out.gauge("gpu_shader_replay_gpu_seconds", {profile}, 0.009 * size);
      out.gauge("gpu_shader_trace_events", {profile, "kick"}, 2);
      out.gauge("gpu_shader_trace_lifetime_seconds", {profile, "kick"}, 0.011 * size);
      describe_stage(out, profile, "0", "matmul", 0.75, size);
      describe_stage(out, profile, "1", "softmax", 0.25, size);
    }
  }
};

}  // namespace

std::unique_ptr<Probe> make_profiles_probe() { return std::make_unique<ProfilesProbe>(); }

}  // namespace gputally::demo
