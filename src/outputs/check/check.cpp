#include "outputs/check/check.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/text.h"

namespace gputally {
namespace {

struct Verdict {
  std::vector<const DeviceView*> devices;  // the worst first
  std::vector<std::string> doubts;         // why it cannot tell
  std::vector<std::string> notes;          // what it has judged without
  int status = 0;
};

std::string_view name_of(const DeviceView& device) {
  return device.identity.gpu.empty() ? "host" : std::string_view(device.identity.gpu);
}

Verdict verdict_of(const View& view, bool is_complete) {
  Verdict verdict;
  if (!is_complete) verdict.doubts.emplace_back("not every GPU answered in time");
  for (const SourceView& source : view.sources) {
    const bool is_log = source.name == "kmsg";
    if (source.missing.empty() || (!is_log && source.status != SourceStatus::down)) continue;
    (is_log ? verdict.notes : verdict.doubts).push_back(source.missing.front().sentence());
  }
  if (view.gpus.empty() && is_complete) verdict.doubts.emplace_back("no GPU was found");
  if (!view.host.problems.empty()) verdict.devices.push_back(&view.host);
  for (const DeviceView& gpu : view.gpus) {
    verdict.devices.push_back(&gpu);
    if (!gpu.health)
      verdict.doubts.push_back(gpu.identity.gpu + " cannot be read; run gputally doctor");
  }
  std::stable_sort(verdict.devices.begin(), verdict.devices.end(),
                   [](const auto* a, const auto* b) { return a->health > b->health; });
  const Level worst =
      verdict.devices.empty() ? Level::ok : verdict.devices.front()->health.value_or(Level::ok);
  verdict.status = worst == Level::failed || verdict.doubts.empty() ? static_cast<int>(worst)
                                                                    : cannot_tell_status;
  return verdict;
}

std::string_view status_word(int status) {
  return status == cannot_tell_status ? "unknown" : level_name(static_cast<Level>(status));
}

// Its first line is short and stands alone, since that is all that Slurm and Kubernetes keep.
std::string as_text(const Verdict& verdict, std::size_t gpus) {
  std::string summary = fmt::format("{} GPU{}", gpus, gpus == 1 ? "" : "s");
  if (verdict.status == cannot_tell_status) {
    summary = verdict.doubts.front();
  } else if (verdict.status > 0) {
    const DeviceView& worst = *verdict.devices.front();
    const HealthRule& rule = *worst.problems.front().rule;
    summary =
        fmt::format("{} {}, action {}", name_of(worst), rule.reason, action_name(rule.action));
  }
  std::string text = printable(fmt::format("{}: {}", status_word(verdict.status), summary)) + "\n";
  for (const DeviceView* device : verdict.devices) {
    for (const Problem& problem : device->problems)
      text += printable(fmt::format("{} {}, {}", name_of(*device), level_name(problem.rule->level),
                                    problem.sentence())) +
              "\n";
  }
  for (std::size_t i = verdict.status == cannot_tell_status ? 1 : 0; i < verdict.doubts.size(); ++i)
    text += "note: " + printable(verdict.doubts[i]) + "\n";
  for (const auto& note : verdict.notes) text += "note: " + printable(note) + "\n";
  return text;
}

std::string as_json_text(const Verdict& verdict) {
  std::vector<std::string> gpus;
  std::vector<std::string> problems;
  for (const DeviceView* device : verdict.devices) {
    const auto gpu = device->identity.gpu.empty() ? "null" : quote(device->identity.gpu);
    if (!device->identity.gpu.empty())
      gpus.push_back(fmt::format(R"({{"gpu": {}, "level": "{}"}})", gpu, device->health_name()));
    for (const auto& [rule, detail] : device->problems) {
      problems.push_back(fmt::format(
          R"({{"gpu": {}, "level": "{}", "reason": "{}", "action": "{}", "detail": {}}})", gpu,
          level_name(rule->level), rule->reason, action_name(rule->action), quote(detail)));
    }
  }
  std::vector<std::string> notes;
  for (const auto* list : {&verdict.doubts, &verdict.notes})
    std::transform(list->begin(), list->end(), std::back_inserter(notes), quote);
  return fmt::format(
      "{{\"level\": \"{}\",\n \"gpus\": [{}],\n \"problems\": [{}],\n \"notes\": [{}]}}\n",
      status_word(verdict.status), fmt::join(gpus, ",\n  "), fmt::join(problems, ",\n  "),
      fmt::join(notes, ",\n  "));
}

}  // namespace

CheckReport check_report(const View& view, bool is_complete, bool as_json) {
  const Verdict verdict = verdict_of(view, is_complete);
  return {verdict.status, as_json ? as_json_text(verdict) : as_text(verdict, view.gpus.size())};
}

}  // namespace gputally
