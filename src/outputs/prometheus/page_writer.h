// Writes a page in OpenMetrics 1.0 or the Prometheus text format 0.0.4. One thread at a time.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/family.h"

namespace gputally {

enum class Format { text, openmetrics };

std::string_view content_type(Format format);

// Adds name="value", escaped. The value must be valid UTF-8, and an empty one adds nothing.
void append_label(std::string& labels, std::string_view name, std::string_view value);

class PageWriter {
 public:
  explicit PageWriter(Format format, std::size_t expected_bytes = 0);

  // Samples of one family must come together. Labels are as append_label writes them.
  void add(const Family& family, std::string_view first_labels, std::string_view more_labels,
           double value, std::optional<double> unix_seconds = {});
  std::string finish() &&;

 private:
  void write_header(const Family& family);
  void write_number(double value);

  Format format_;
  std::string page_;
  std::string current_family_;
};

}  // namespace gputally
