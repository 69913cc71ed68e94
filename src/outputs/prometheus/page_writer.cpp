#include "outputs/prometheus/page_writer.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>

namespace gputally {

std::string_view content_type(Format format) {
  return format == Format::openmetrics
             ? "application/openmetrics-text; version=1.0.0; charset=utf-8"
             : "text/plain; version=0.0.4; charset=utf-8";
}

void append_label(std::string& labels, std::string_view name, std::string_view value) {
  if (value.empty()) return;
  if (!labels.empty()) labels += ',';
  labels.append(name).append("=\"");
  const auto needs_escape = [](char c) { return c == '"' || c == '\\' || c == '\n'; };
  // Three searches by memchr are quicker than one loop, for all but the shortest values.
  const auto has = [&](char c) { return value.find(c) != std::string_view::npos; };
  if (value.size() < 16 ? std::none_of(value.begin(), value.end(), needs_escape)
                        : !has('"') && !has('\\') && !has('\n')) {
    labels += value;
  } else {
    for (const char c : value) {
      if (needs_escape(c)) labels += '\\';
      labels += c == '\n' ? 'n' : c;
    }
  }
  labels += '"';
}

PageWriter::PageWriter(Format format, std::size_t expected_bytes) : format_(format) {
  page_.reserve(expected_bytes);
}

void PageWriter::add(const Family& family, std::string_view first_labels,
                     std::string_view more_labels, double value,
                     std::optional<double> unix_seconds) {
  if (family.name != current_family_ && !family.name.ends_with("_sum")) write_header(family);
  page_ += family.name;
  if (!first_labels.empty() || !more_labels.empty()) {
    page_ += '{';
    page_ += first_labels;
    if (!first_labels.empty() && !more_labels.empty()) page_ += ',';
    page_ += more_labels;
    page_ += '}';
  }
  page_ += ' ';
  write_number(value);
  if (unix_seconds) {
    page_ += ' ';
    const double milliseconds = std::floor(*unix_seconds * 1e3);
    write_number(format_ == Format::openmetrics ? milliseconds / 1e3 : milliseconds);
  }
  page_ += '\n';
}

std::string PageWriter::finish() && {
  if (format_ == Format::openmetrics) page_ += "# EOF\n";
  return std::move(page_);
}

// A test keeps the catalogue's help free of characters that need escaping.
void PageWriter::write_header(const Family& family) {
  current_family_ = family.name;
  const bool openmetrics = format_ == Format::openmetrics;
  const auto line = [&](std::string_view keyword, std::string_view text) {
    page_.append(keyword).append(openmetrics || family.type() == Type::summary ? family.stem()
                                                                               : family.name);
    page_.append(1, ' ').append(text).append(1, '\n');
  };
  line("# HELP ", family.help);
  line("# TYPE ",
       type_name(family.type() == Type::info && !openmetrics ? Type::gauge : family.type()));
  if (const auto unit = family.unit(); openmetrics && !unit.empty()) line("# UNIT ", unit);
}

void PageWriter::write_number(double value) {
  std::array<char, 32> digits{};
  char* const first = digits.data();
  char* const last = first + digits.size();
  const bool is_whole = std::abs(value) < 0x1p53 && value == std::trunc(value);
  const auto result = is_whole ? std::to_chars(first, last, static_cast<std::int64_t>(value))
                               : std::to_chars(first, last, value);
  page_.append(first, result.ptr);
}

}  // namespace gputally
