// Gives series the labels of the process that they are from. The probe's thread only.
#pragma once

#include "metrics/reading.h"

namespace gputally::perfdata {

class Output {
 public:
  Output(Reading& out, std::string process_labels)
      : out_(out), process_labels_(std::move(process_labels)) {}

  // Totals too are given as they stand, so that they match the JVM's and end with it.
  void put(Metric metric, LabelValues labels, std::optional<double> value) const {
    if (value) out_.gauges.push_back({series_key(metric, labels, process_labels_), *value});
  }

 private:
  Reading& out_;
  std::string process_labels_;
};

}  // namespace gputally::perfdata
