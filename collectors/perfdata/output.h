// Gives series the labels of the process that they are from. One thread at a time.
#pragma once

#include "model/reading.h"

namespace gputally::perfdata {

class Output {
 public:
  Output(Reading& out, Group process) : out_(out), process_(std::move(process)) {}

  // Totals too are given as they stand, so that they match the JVM's and end with it.
  void put(Metric metric, LabelValues labels, std::optional<double> value) const {
    if (value) out_.gauges.push_back({series_key(metric, labels, process_), *value});
  }

 private:
  Reading& out_;
  Group process_;
};

}  // namespace gputally::perfdata
