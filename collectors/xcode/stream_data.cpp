// Offset 0x10 of command and encoder records looks like a time, but is the number of the Metal
// call. Nothing here reads it.

#include "collectors/xcode/stream_data.h"

#include <algorithm>
#include <map>
#include <set>

#include "collectors/xcode/profile_limits.h"
#include "collectors/xcode/replay_times.h"
#include "host/bytes.h"
#include "host/text.h"

namespace gputally::xcode {
namespace {

class Records {
 public:
  Records(const Node& root, const std::string& name, std::size_t known_size)
      : bytes_(root[(name + "InfoData").c_str()].data()), size_(known_size) {
    const auto stated = root[(name + "InfoSize").c_str()].number();
    if (stated != static_cast<double>(known_size))
      refuse("its {} records are not of {} bytes", name, known_size);
    if (bytes_.size() % size_ != 0) refuse("its {} table ends inside a record", name);
  }

  std::size_t count() const { return bytes_.size() / size_; }
  std::uint64_t field(std::size_t record, std::size_t offset, std::size_t width = 4) const {
    return *little_endian(bytes_, record * size_ + offset, width);
  }

 private:
  std::string_view bytes_;
  std::size_t size_;
};

struct Tally {
  std::vector<double> by_encoder;  // dispatches
  std::vector<double> by_pipeline;
};

// The layouts come from notes, not from Apple. Tables that disagree mean that they have changed.
Tally check_and_tally(const Records& commands, const Records& encoders, const Records& pipelines) {
  constexpr std::uint64_t dispatch_type = 2;
  Tally tally{std::vector<double>(encoders.count()), std::vector<double>(pipelines.count())};
  std::vector<std::uint64_t> commands_of(pipelines.count());
  std::uint64_t command = 0;
  for (std::size_t encoder = 0; encoder < encoders.count(); ++encoder) {
    const auto end = command + encoders.field(encoder, 0x24);
    if ((end > command && encoders.field(encoder, 0x1C) != command) || end > commands.count()) {
      refuse("encoder {} does not take up the commands where the one before it ends", encoder);
    }
    for (; command < end; ++command) {
      const auto pipeline = commands.field(command, 0x0C);
      if (commands.field(command, 0x04) != encoder)
        refuse("command {} names another encoder than the one that holds it", command);
      if (pipeline >= pipelines.count())
        refuse("command {} names pipeline {}, which does not exist", command, pipeline);
      ++commands_of[pipeline];
      if (commands.field(command, 0x18) != dispatch_type) continue;
      ++tally.by_encoder[encoder];
      ++tally.by_pipeline[pipeline];
    }
  }
  if (command != commands.count()) refuse("command {} is in no encoder", command);
  for (std::size_t pipeline = 0; pipeline < pipelines.count(); ++pipeline) {
    if (pipelines.field(pipeline, 0x1C) != commands_of[pipeline])
      refuse("pipeline {} miscounts its commands", pipeline);
  }
  return tally;
}

std::vector<std::string_view> function_names(const Node& root) {
  const Records functions(root, "function", 48);
  const auto strings = root["strings"].items();
  std::vector<std::string_view> names;
  for (std::size_t function = 0; function < functions.count(); ++function) {
    const auto index = functions.field(function, 0x1C);
    if (index >= strings.size())
      refuse("function {} names string {}, which does not exist", function, index);
    names.push_back(strings[index].text());
  }
  return names;
}

void report_kernel_statistics(const Node& statistics, std::string_view profile,
                              std::string_view kernel, std::string_view id, Reading& out) {
  constexpr std::string_view kind_suffix = " instruction count";
  for (const auto& [name, node] : statistics.entries()) {
    const auto key = name.text();
    const auto value = node.number();
    if (!(value >= 0)) continue;  // -1 is "not measured"
    if (key == "Temporary register count")
      out.gauge("gpu_shader_kernel_registers", {profile, kernel, id, "temporary"}, value);
    if (key == "Uniform register count")
      out.gauge("gpu_shader_kernel_registers", {profile, kernel, id, "uniform"}, value);
    if (key == "Spilled bytes")
      out.gauge("gpu_shader_kernel_spilled_bytes", {profile, kernel, id}, value);
    if (key == "Threadgroup memory")
      out.gauge("gpu_shader_kernel_threadgroup_memory_bytes", {profile, kernel, id}, value);
    if (key == "Instruction count")
      out.gauge("gpu_shader_kernel_instructions", {profile, kernel, id}, value);
    if (key == "Compilation time in milliseconds")
      out.gauge("gpu_shader_kernel_compile_seconds", {profile, kernel, id}, *value / 1e3);
    if (!key.ends_with(kind_suffix)) continue;
    auto kind = to_lower(shortened(key.substr(0, key.size() - kind_suffix.size())));
    std::replace(kind.begin(), kind.end(), ' ', '_');
    out.gauge("gpu_shader_kernel_instructions_by_kind", {profile, kernel, id, kind}, value);
    check_series(out);
  }
}

void report_kernels(const Node& root, const Records& pipelines, const Tally& tally,
                    const std::string& profile, Reading& out) {
  std::map<double, Node> statistics;
  for (const auto& [id, node] : root["pipelinePerformanceStatistics"].entries()) {
    if (id.number() >= 0) statistics.emplace(*id.number(), node);
  }
  // Positions pair up only while every pipeline has one function; a render pipeline has two.
  const auto names = function_names(root);
  std::set<std::uint64_t> ids;
  for (std::size_t pipeline = 0; pipeline < pipelines.count(); ++pipeline) {
    const auto id = pipelines.field(pipeline, 0, 8);
    if (!ids.insert(id).second) refuse("two pipelines have the id {}", id);
    const auto found = statistics.find(static_cast<double>(id));
    auto kernel = found == statistics.end()
                      ? ""
                      : found->second["Compile Performance"]["Function Name"].text();
    if (kernel.empty() && names.size() == pipelines.count()) kernel = names[pipeline];
    out.gauge("gpu_shader_kernel_dispatches", {profile, shortened(kernel), std::to_string(id)},
              tally.by_pipeline[pipeline]);
    if (found != statistics.end())
      report_kernel_statistics(found->second, profile, shortened(kernel), std::to_string(id), out);
    check_series(out);
  }
}

}  // namespace

unsigned read_stream_data(std::string_view bytes, const std::string& profile, Reading& out) {
  const Archive archive(bytes);
  const Node root = archive.root();
  if (!root["$class"]["$classname"].text().ends_with("ShaderProfilerStreamData"))
    refuse("it is an archive of something else");
  const auto version = root["version"].number().value_or(0);
  if (version > 5) refuse("its version is {}, and only versions up to 5 are known", version);

  const Records commands(root, "gpuCommand", 32);
  const Records encoders(root, "encoder", 40);
  const Records pipelines(root, "pipelineState", 40);
  const Tally tally = check_and_tally(commands, encoders, pipelines);

  out.gauge("gpu_shader_profile_info",
            {profile, "stream_data", shortened(root["metalDeviceName"].text()),
             shortened(root["traceName"].text())},
            1);
  if (const auto time = root["unixTimestamp"].number(); time > 0)
    out.gauge("gpu_shader_capture_timestamp_seconds", {profile}, time);
  out.gauge("gpu_shader_command_buffers", {profile},
            static_cast<double>(Records(root, "commandBuffer", 32).count()));
  out.gauge("gpu_shader_encoders", {profile}, static_cast<double>(encoders.count()));
  out.gauge("gpu_shader_pipelines", {profile}, static_cast<double>(pipelines.count()));
  for (std::size_t encoder = 0; encoder < encoders.count(); ++encoder) {
    out.gauge("gpu_shader_encoder_dispatches", {profile, std::to_string(encoder)},
              tally.by_encoder[encoder]);
    check_series(out);
  }
  report_kernels(root, pipelines, tally, profile, out);
  report_replay_times(root, profile, out);
  report_cycle_shares(root, encoders.count(), profile, out);

  const auto plugin =
      split(root["metalPluginName"].text(),
            "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_");  // "AGXMetalG16X"
  return plugin.empty() ? 0 : parse_integer<unsigned>(plugin[0]).value_or(0);
}

}  // namespace gputally::xcode
