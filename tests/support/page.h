// The rows of one scrape, to look series up by name.
#pragma once

#include <map>
#include <string>

#include "model/view.h"

namespace gputally::test {

class Page {
 public:
  // With `name_gpus` false, keys leave the gpu label out: gpu_up, gpu_clock_hertz{domain="core"}.
  // Throws when a series comes twice.
  explicit Page(const View& view, bool name_gpus = false);

  // Throws when the series is absent.
  double operator[](const std::string& series) const;
  bool has(const std::string& series) const { return values_.contains(series); }
  // How many series start with this.
  std::size_t count(const std::string& prefix) const;
  const std::map<std::string, double>& values() const { return values_; }

 private:
  std::map<std::string, double> values_;
};

}  // namespace gputally::test
