// What the fields of gpu_metrics mean, in base units and with each chip's quirks. Any thread.
#pragma once

#include "collectors/drm/gpu_metrics.h"
#include "collectors/drm/hwmon.h"

namespace gputally::drm {

std::optional<double> table_utilization(const GpuMetrics& table);
std::optional<double> table_watts(const GpuMetrics& table);
std::optional<double> table_core_hertz(const GpuMetrics& table);
std::optional<double> table_hertz(const GpuMetrics& table, Field clock);

void report_video_engines(const GpuMetrics& table, Reading& out);
void report_throttling(const GpuMetrics& table, Hwmon& hwmon, Pass& pass);
// Those that hwmon lacks.
void report_other_sensors(const GpuMetrics& table, const Hwmon& hwmon, Reading& out);
void report_xgmi(const GpuMetrics& table, Reading& out);

}  // namespace gputally::drm
