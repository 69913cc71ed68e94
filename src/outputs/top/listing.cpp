#include "outputs/top/listing.h"

#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/text.h"
#include "outputs/summary/figures.h"
#include "outputs/summary/summary.h"
#include "outputs/top/table.h"

namespace gputally {
namespace {

using enum Column::Kind;

constexpr auto gpu_columns = std::to_array<Column>({{"GPU"},
                                                    {"MODEL", name},
                                                    {"HEALTH"},
                                                    {"LOAD", number},
                                                    {"MEMORY", number},
                                                    {"HEAT", number},
                                                    {"POWER", number},
                                                    {"HELD BY", name}});
constexpr auto process_columns = std::to_array<Column>({{"GPU"},
                                                        {"PID", number},
                                                        {"USER", name},
                                                        {"PROCESS", name},
                                                        {"CONTAINER OR JOB", name},
                                                        {"LOAD", number},
                                                        {"MEMORY", number},
                                                        {"POWER", number}});

std::string_view colour_of(std::string_view verdict) {
  if (verdict == "ok") return "32";
  if (verdict == "asleep") return {};
  return verdict == "failed" || verdict == "down" ? "1;31" : "1;33";
}

// The vendor's name is the first thing to go, where room is short.
std::string short_model(const Identity& is) {
  const auto space = is.model.find(' ');
  const bool has_vendor = !is.vendor.empty() && to_lower(is.model).starts_with(is.vendor);
  return has_vendor && space != std::string::npos ? is.model.substr(space + 1) : is.model;
}

Row gpu_row(const GpuSummary& gpu) {
  return {{gpu.name},
          {short_model(gpu.view->identity)},
          {std::string(gpu.verdict), colour_of(gpu.verdict)},
          {figure::percent(gpu.load)},
          {figure::bytes_of(gpu.used_bytes, gpu.size_bytes)},
          {figure::whole(gpu.celsius, "C")},
          {figure::watts_of(gpu.watts, gpu.limit_watts)},
          {fmt::to_string(fmt::join(gpu.holders, ", "))}};
}

struct Listed {
  const GpuSummary* gpu;
  const WorkloadSummary* use;
};

// Figures fall down the list, and names rise.
bool comes_before(const Listed& a, const Listed& b, SortKey key) {
  const Workload& first = *a.use->group;
  const Workload& second = *b.use->group;
  switch (key) {
    case SortKey::memory: return a.use->bytes > b.use->bytes;
    case SortKey::watts: return a.use->watts > b.use->watts;
    case SortKey::gpu: return a.gpu->view < b.gpu->view;
    case SortKey::pid:
      return parse_integer<unsigned>(first.pid) < parse_integer<unsigned>(second.pid);
    case SortKey::user: return to_lower(first.user) < to_lower(second.user);
    case SortKey::name: return to_lower(first.process) < to_lower(second.process);
    case SortKey::load: break;
  }
  return std::pair(a.use->load, a.use->bytes) > std::pair(b.use->load, b.use->bytes);
}

// Each word must occur in one of its names, or be its GPU or its pid.
bool matches(const Listed& process, const std::vector<std::string_view>& words) {
  if (words.empty()) return true;
  const Workload& is = *process.use->group;
  const auto names = to_lower(is.user + " " + is.process + " " + place_of(is));
  return std::all_of(words.begin(), words.end(), [&](std::string_view wanted) {
    if (wanted.starts_with("gpu:")) return wanted.substr(4) == process.gpu->name;
    return wanted == is.pid || contains(names, wanted);
  });
}

std::vector<Row> process_rows(const std::vector<GpuSummary>& gpus, const Selection& selection) {
  const auto filter = to_lower(selection.filter);
  const auto words = split(filter, " ");
  std::vector<Listed> listed;
  for (const GpuSummary& gpu : gpus) {
    for (const WorkloadSummary& use : gpu.workloads) {
      if (matches({&gpu, &use}, words)) listed.push_back({&gpu, &use});
    }
  }
  std::stable_sort(listed.begin(), listed.end(), [&](const auto& a, const auto& b) {
    return comes_before(a, b, selection.sort);
  });
  if (selection.is_reversed) std::reverse(listed.begin(), listed.end());
  std::vector<Row> rows;
  rows.reserve(listed.size());
  for (const auto& [gpu, use] : listed) {
    const Workload& is = *use->group;
    rows.push_back({{gpu->name},
                    {is.pid},
                    {is.user},
                    {is.process},
                    {place_of(is)},
                    {figure::percent(use->load)},
                    {figure::bytes(use->bytes)},
                    {figure::whole(use->watts, "W")}});
  }
  return rows;
}

// Why the list of processes may be short.
std::set<std::string> blind_spots(const View& view) {
  std::set<std::string> spots;
  const auto add = [&](const std::vector<Missing>& list) {
    for (const Missing& missing : list) {
      if (missing.quantity == Quantity::workloads) spots.insert(missing.what);
    }
  };
  add(view.surroundings);
  for (const SourceView& source : view.sources) add(source.missing);
  for (const DeviceView& gpu : view.gpus) add(gpu.missing);
  return spots;
}

}  // namespace

SortKey parse_sort_key(std::string_view text) {
  const auto* found = std::find(sort_key_names.begin(), sort_key_names.end(), to_lower(text));
  if (found != sort_key_names.end()) return static_cast<SortKey>(found - sort_key_names.begin());
  throw std::invalid_argument(
      fmt::format("'{}' is not one of {}", text, fmt::join(sort_key_names, ", ")));
}

std::vector<std::string> listing(const View& view, std::string_view host_name,
                                 const Selection& selection, std::size_t width, bool has_colour) {
  std::vector<std::string> lines;
  const auto say = [&](const std::string& text, std::string_view style = {}) {
    lines.push_back(styled(fitted(text, width), has_colour ? style : ""));
  };
  const auto tabulate = [&](std::span<const Column> columns, const std::vector<Row>& rows) {
    for (auto& line : lay_out(columns, rows, width, has_colour)) lines.push_back(std::move(line));
  };
  const auto say_problems = [&](const std::string& name, const DeviceView& device) {
    for (const Problem& problem : device.problems) {
      const auto level = level_name(problem.rule->level);
      say(fmt::format("{} {}: {}", name, level, problem.brief()), colour_of(level));
    }
  };

  const auto gpus = summarize(view);
  say(fmt::format("{}: {} GPU{}", host_name, gpus.size(), gpus.size() == 1 ? "" : "s"), "1");
  say_problems("Host", view.host);
  if (gpus.empty()) {
    say("No GPU found. \"gputally doctor\" says why; --demo shows a simulated machine.");
    return lines;
  }
  std::vector<Row> rows;
  std::transform(gpus.begin(), gpus.end(), std::back_inserter(rows), gpu_row);
  tabulate(gpu_columns, rows);
  for (const GpuSummary& gpu : gpus) say_problems("GPU " + gpu.name, *gpu.view);
  say("");
  rows = process_rows(gpus, selection);
  if (!rows.empty()) tabulate(process_columns, rows);
  if (rows.empty()) say(selection.filter.empty() ? "No process is seen." : "No process matches.");
  for (const auto& spot : blind_spots(view))
    say(fmt::format("Cannot read {}; \"gputally doctor\" says why.", spot));
  return lines;
}

}  // namespace gputally
