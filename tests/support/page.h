// The rows of one scrape, to look series up by name.
#pragma once

#include <map>
#include <string>

#include "ledger/account.h"

namespace gputally::test {

class Page {
 public:
  // With `name_gpus` false, keys leave the gpu label out: gpu_up, gpu_clock_hertz{domain="core"}.
  explicit Page(bool name_gpus = false) : name_gpus_(name_gpus) {}

  // Throws when a series comes twice.
  RowVisitor collector();

  // Throws when the series is absent.
  double operator[](const std::string& series) const;
  bool has(const std::string& series) const { return values_.contains(series); }
  // How many series start with this.
  std::size_t count(const std::string& prefix) const;
  const std::map<std::string, double>& values() const { return values_; }

 private:
  bool name_gpus_;
  std::map<std::string, double> values_;
};

}  // namespace gputally::test
