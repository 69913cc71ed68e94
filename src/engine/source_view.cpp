// What a source adds to a view.

#include "engine/source_state.h"

namespace gputally {

SourceView SourceState::describe(std::map<std::string, DeviceView>& devices) const {
  DeviceView& host = devices[""];
  SourceView view{shared_.source, SourceStatus::down, gpus()};
  if (has_concluded_ && !fault_) view.status = SourceStatus::up;
  // A machine without this source's hardware is not at fault.
  if (fault_ && fault_->cause == Cause::unsupported) view.status = SourceStatus::unused;
  if (fault_) view.missing.push_back(*fault_);
  if (fault_ && fault_->is_unanswered()) host.missing.push_back(*fault_);

  auto unclaimed_steps = unsearched_;
  for (const auto& [id, probe] : probes_) {
    const auto device = devices.find(id.gpu);
    unclaimed_steps.erase(suspect_name(probe.device()));
    if (!probe.is_attached() || device == devices.end()) continue;
    std::vector<Missing> missing = probe.absences();
    if (probe.loss()) {
      const auto main = probes_.find({id_, Lane::main, id.gpu});
      const bool has_main_loss = id.lane != Lane::main && main != probes_.end() &&
                                 main->second.is_gpu() && main->second.loss();
      if (!has_main_loss) missing.push_back(*probe.loss());
    }
    device->second.sees_clients = device->second.sees_clients || probe.sees_clients();
    device->second.missing.insert(device->second.missing.end(), missing.begin(), missing.end());
    if (id.gpu.empty()) view.missing.insert(view.missing.end(), missing.begin(), missing.end());
  }
  // A device that has never said who it is has no series of its own to show this.
  for (const auto& [step, why] : unclaimed_steps) {
    view.missing.push_back(why);
    host.missing.push_back(why);
  }

  add_own_figures(view, host);
  return view;
}

void SourceState::add_own_figures(const SourceView& view, DeviceView& host) const {
  const auto add = [&](Metric metric, double value, std::string_view cause = {}) {
    host.samples.push_back({series_key(metric, {shared_.source, cause}), value});
  };
  for (const auto& [key, value] : gauges_) host.samples.push_back({key, value});
  add("gputally_source_up", view.status == SourceStatus::down ? 0 : 1);
  add("gputally_source_devices", static_cast<double>(view.gpus));
  const CallTotals& totals = shared_.totals;
  if (probes_.empty() && totals.reads + totals.failures == 0 && view.status != SourceStatus::down)
    return;
  add("gputally_source_reads_total", totals.reads);
  add("gputally_source_read_failures_total", totals.failures);
  add("gputally_source_read_seconds_total", totals.read_time.count());
  add("gputally_dropped_values_total", totals.dropped);
  if (!has_helper_) return;
  for (std::size_t cause = 0; cause < restart_cause_names.size(); ++cause) {
    add("gputally_helper_restarts_total", supervisor_.restarts(static_cast<RestartCause>(cause)),
        restart_cause_names.at(cause));
  }
  if (const auto bytes = supervisor_.bytes()) add("gputally_helper_resident_memory_bytes", *bytes);
}

}  // namespace gputally
