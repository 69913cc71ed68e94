#include "tests/fuzz/targets.h"

#include <cmath>

#include "collectors/batch/gres.h"
#include "collectors/docker/docker.h"
#include "collectors/drm/amd_table.h"
#include "collectors/drm/dpm_table.h"
#include "collectors/drm/fdinfo.h"
#include "collectors/kmsg/lines.h"
#include "collectors/kubelet/pod_resources.h"
#include "collectors/perfdata/application.h"
#include "collectors/perfdata/gl_totals.h"
#include "collectors/perfdata/jvm.h"
#include "collectors/perfdata/mappings.h"
#include "collectors/wddm/instances.h"
#include "collectors/xcode/counters_export.h"
#include "collectors/xcode/stream_data.h"
#include "engine/meter.h"
#include "helper/messages.h"
#include "helper/wire.h"
#include "host/pci_names.h"
#include "host/text.h"
#include "http/negotiation.h"
#include "outputs/top/pager.h"
#include "outputs/top/table.h"
#include "workloads/cgroup.h"
#include "workloads/program_name.h"

namespace gputally::test {
namespace {

void require(bool holds) {
  if (!holds) throw std::logic_error("the parser gave something that it must not");
}

// Whatever was read, the meter must pass on only finite values under well-formed labels.
void check_metered(const Reading& reading) {
  Meter meter(Seconds{1}, 4);
  meter.measure(reading, State::awake, {});
  const Statement statement = meter.measure(reading, State::awake, after({}, Seconds{1}));
  for (const auto* facts : {&statement.gauges, &statement.rises, &statement.counts}) {
    for (const auto& [key, value] : *facts) require(std::isfinite(value) && key.is_well_formed());
  }
}

void fuzz_gpu_metrics(std::string_view bytes) {
  const auto table = drm::GpuMetrics::parse(std::string(bytes));
  if (!table) return;
  Reading out;
  drm::Pass pass{out};
  static drm::Hwmon no_hwmon("/none", 255);
  out.gauge("gpu_utilization_ratio", {}, drm::table_utilization(*table));
  out.gauge("gpu_power_watts", {}, drm::table_watts(*table));
  out.gauge("gpu_clock_hertz", {"core"}, drm::table_core_hertz(*table));
  drm::report_video_engines(*table, out);
  drm::report_throttling(*table, no_hwmon, pass);
  drm::report_other_sensors(*table, no_hwmon, out);
  drm::report_xgmi(*table, out);
  for (std::size_t field = 0; field < drm::field_count; ++field)
    table->raw(static_cast<drm::Field>(field));
  check_metered(out);
}

void fuzz_fdinfo(std::string_view text) {
  auto info = drm::parse_fdinfo(text);
  if (!info) return;
  info->client.group = Group(Workload{});
  check_metered({.clients = std::vector{info->client}});
}

void fuzz_cgroup(std::string_view text) {
  const Workload ids = parse_cgroup(text);
  require(ids.container_id.empty() || ids.container_id.size() > 33);
}

void fuzz_sysfs_tables(std::string_view text) {
  Reading out;
  const auto clocks = drm::parse_clock_table(text);
  out.gauge("gpu_clock_hertz", {"core"}, clocks.starred_hertz);
  out.gauge("gpu_clock_max_hertz", {"core"}, clocks.max_hertz);
  drm::report_link(out, drm::parse_link_table(text), {});
  out.gauge("gpu_temperature_celsius", {find_value(text, "ce", ":").value_or(text)},
            parse_decimal(text));
  is_pci_address(text);
  check_metered(out);
}

void fuzz_perfdata(std::string_view bytes) {
  const auto counters = perfdata::Counters::parse(bytes);
  if (!counters) return;
  Reading out;
  const Group group({.process = std::string(perfdata::main_of(*counters))});
  const perfdata::Output output(out, group);
  perfdata::report_jvm(*counters, output);
  perfdata::Allowance allowance{1000};
  perfdata::report_application(*counters, {.strings = {"app.text"}}, allowance, output);
  perfdata::GlTotals totals(4, 16, 16);
  totals.add(*counters, "file", group, allowance, {});
  totals.report(out);
  check_metered(out);
}

void fuzz_memory_maps(std::string_view text) {
  for (const auto& file : perfdata::parse_mappings(text, "1").files)
    require(file.path.starts_with('/'));
}

template <auto read>
void fuzz_profile(std::string_view bytes) {
  Reading out;
  try {
    read(bytes, "profile", out);
  } catch (const std::runtime_error&) {
    return;  // a refusal
  }
  check_metered(out);
}

void fuzz_xcode_export(std::string_view text) {
  xcode::looks_like_export(text);
  fuzz_profile<xcode::read_export>(text);
}

void fuzz_pdh_name(std::string_view name) {
  const auto instance = wddm::parse_instance(name);
  require(!instance || !instance->node || !instance->engine.empty());
}

// A helper whose memory is corrupt may send anything.
void fuzz_helper_message(std::string_view bytes) {
  try {
    auto event = decode<Event>(bytes);
    auto* read = std::get_if<ProbeRead>(&event.what);
    if (read == nullptr) return;
    if (read->reading.clients) {
      for (Client& client : *read->reading.clients) client.group = Group(Workload{});
    }
    check_metered(read->reading);
  } catch (const wire::Garbled&) {
    return;
  }
}

void fuzz_pod_resources(std::string_view bytes) {
  try {
    for (const Holding& holding : kubelet::parse_pod_resources(bytes))
      require(holding.holder.pod.size() <= 253);
  } catch (const std::runtime_error&) {
    return;
  }
}

void fuzz_kernel_log(std::string_view record) {
  for (const GpuFault& fault : kmsg::parse_record(record))
    require(fault.address.size() <= 16 &&
            fault.address.find_first_not_of("0123456789abcdef:.") == std::string::npos);
}

void fuzz_gres(std::string_view text) {
  const auto order = batch::parse_gres(text, "gpu07", {"0000:17:00.0"});
  require(order.devices.empty() != order.doubt.empty());
}

void fuzz_names(std::string_view text) {
  require(docker::name_in(text).size() <= 255);
  const auto name = program_name(
      text.substr(0, 15), {std::string(text), std::string(text.substr(text.size() / 2))}, "");
  require(name.size() <= 128);
}

// The text is both what is typed and what is shown.
void fuzz_terminal(std::string_view text) {
  Pager pager({});
  pager.press(text);
  constexpr std::array columns{Column{"A", Column::Kind::name}, Column{"B", Column::Kind::number}};
  const Row row{{std::string(text)}, {pager.selection().filter}};
  const auto lines = lay_out(columns, {row}, text.size() % 90, false);
  for (const std::string& line : lines) require(line == printable(line));
  pager.frame(lines, {text.size() % 90, text.size() % 7}, true);
}

void fuzz_headers(std::string_view text) {
  choose_format(text);
  accepts_gzip(text);
  const double patience = patience_for(text).value_or(Seconds{0}).count();
  require(std::isfinite(patience) && patience >= 0);
}

}  // namespace

const std::map<std::string, void (*)(std::string_view)>& fuzz_targets() {
  static const std::map<std::string, void (*)(std::string_view)> targets{
      {"cgroup", fuzz_cgroup},
      {"fdinfo", fuzz_fdinfo},
      {"gpu_metrics", fuzz_gpu_metrics},
      {"gres", fuzz_gres},
      {"headers", fuzz_headers},
      {"helper_message", fuzz_helper_message},
      {"kernel_log", fuzz_kernel_log},
      {"memory_maps", fuzz_memory_maps},
      {"names", fuzz_names},
      {"pdh_name", fuzz_pdh_name},
      {"perfdata", fuzz_perfdata},
      {"pod_resources", fuzz_pod_resources},
      {"stream_data", fuzz_profile<xcode::read_stream_data>},
      {"sysfs_tables", fuzz_sysfs_tables},
      {"terminal", fuzz_terminal},
      {"xcode_export", fuzz_xcode_export}};
  return targets;
}

}  // namespace gputally::test
