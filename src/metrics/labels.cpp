#include "metrics/labels.h"

#include <algorithm>

#include "host/text.h"

namespace gputally {
namespace {

bool is_plain(char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; }

void append_escaped(std::string& out, std::string_view value) {
  for (const char c : repair_utf8(value)) {
    if (c == '"' || c == '\\' || c == '\n') out += '\\';
    out += c == '\n' ? 'n' : c;
  }
}

std::string_view take_name(std::string_view& names) {
  const auto name = names.substr(0, names.find(','));
  names.remove_prefix(std::min(names.size(), name.size() + 1));
  return name;
}

}  // namespace

void append_label(std::string& labels, std::string_view name, std::string_view value) {
  if (value.empty()) return;
  if (!labels.empty()) labels += ',';
  labels.append(name).append("=\"");
  if (std::all_of(value.begin(), value.end(), is_plain)) {
    labels += value;
  } else {
    append_escaped(labels, value);
  }
  labels += '"';
}

std::vector<std::pair<std::string, std::string>> parse_labels(std::string_view labels) {
  std::vector<std::pair<std::string, std::string>> pairs;
  for (std::size_t at = 0; at < labels.size(); at += 2) {  // past the quote and the comma
    const auto equals = labels.find('=', at);
    auto& value = pairs.emplace_back(labels.substr(at, equals - at), "").second;
    for (at = equals + 2; labels.at(at) != '"'; ++at) {
      const bool is_escaped = labels[at] == '\\';
      const char c = labels.at(is_escaped ? ++at : at);
      value += is_escaped && c == 'n' ? '\n' : c;
    }
  }
  return pairs;
}

std::string workload_labels(const Workload& workload) {
  std::string labels;
  labels.reserve(256);  // a pod's labels
  append_label(labels, "process", workload.process.empty() ? "(unknown)" : workload.process);
  append_place_labels(labels, workload);
  return labels;
}

void append_place_labels(std::string& labels, const Workload& workload) {
  append_label(labels, "container_id", workload.container_id);
  append_label(labels, "workload_namespace", workload.pod_namespace);
  append_label(labels, "workload_pod", workload.pod);
  append_label(labels, "workload_pod_uid", workload.pod_uid);
  append_label(labels, "workload_container", workload.container);
  append_label(labels, "slurm_job", workload.slurm_job);
  append_label(labels, "pid", workload.pid);
  append_label(labels, "user", workload.user);
}

SeriesKey series_key(Metric metric, LabelValues values, std::string_view more_labels) {
  if (values.size() == 0) return {metric, std::string(more_labels)};
  SeriesKey key{metric, {}};
  auto names = metric->labels;
  if (metric->is_per_gpu()) take_name(names);
  for (const auto value : values) {
    if (names.empty() && !value.empty())
      throw std::logic_error("too many labels for " + std::string(metric->name));
    append_label(key.labels, take_name(names), value);
  }
  if (more_labels.empty()) return key;
  key.labels.reserve(key.labels.size() + 1 + more_labels.size());
  key.labels.append(key.labels.empty() ? "" : ",").append(more_labels);
  return key;
}

}  // namespace gputally
