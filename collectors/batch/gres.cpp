#include "collectors/batch/gres.h"

#include <algorithm>
#include <map>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>

#include "host/text.h"

namespace gputally::batch {
namespace {

using Names = std::vector<std::string>;
using Line = std::map<std::string, std::string>;  // keys are in lower case

constexpr std::size_t most_names = 100'000;

// Each of `names`, followed by each number of "0-3,08".
Names with_numbers(const Names& names, std::string_view ranges) {
  Names longer;
  for (const auto& name : names) {
    for (auto range : split(ranges, ",")) {
      const auto from = take_piece(range, '-');
      const auto first = parse_integer<unsigned>(from);
      const auto last = range.empty() ? first : parse_integer<unsigned>(range);
      if (!first || !last || *last < *first || from.size() > 10)
        throw std::runtime_error(quote(ranges) + " is no range of numbers");
      if (longer.size() + (*last - *first) > most_names)
        throw std::runtime_error("it lists over 100000 names");
      for (std::uint64_t number = *first; number <= *last; ++number)
        longer.push_back(fmt::format("{}{:0{}}", name, number, from.size()));
    }
  }
  return longer;
}

// Slurm's host lists, such as "rack[1-2]n[01-04],login".
Names expand(std::string_view list) {
  if (list.size() > 4096) throw std::runtime_error("it has a list of over 4096 bytes");
  Names all;
  Names names{""};
  while (true) {
    const auto end = std::min(list.find_first_of("[,"), list.size());
    for (auto& name : names) name += list.substr(0, end);
    const bool has_range = list.substr(end).starts_with('[');
    if (!has_range) all.insert(all.end(), names.begin(), names.end());
    if (all.size() > most_names) throw std::runtime_error("it lists over 100000 names");
    if (end == list.size()) return all;
    list.remove_prefix(end + 1);
    names = has_range ? with_numbers(names, take_piece(list, ']')) : Names{""};
  }
}

// Spaces may stand around "=", and a value may be in quotes.
Line settings_of(std::string_view line) {
  Line settings;
  for (line = trim(line); !line.empty(); line = trim(line)) {
    if (to_lower(line).starts_with("include")) throw std::runtime_error("it includes another file");
    const auto equals = line.find('=');
    const auto key = to_lower(trim(line.substr(0, equals)));
    if (equals == std::string_view::npos || split(key, " \t").size() != 1)
      throw std::runtime_error(quote(line.substr(0, 40)) + " is no setting");
    line = trim(line.substr(equals + 1));
    const bool is_quoted = line.starts_with('"');
    if (is_quoted) line.remove_prefix(1);
    const auto end = std::min(line.find_first_of(is_quoted ? "\"" : " \t"), line.size());
    settings[key] = line.substr(0, end);
    line.remove_prefix(std::min(end + 1, line.size()));
  }
  return settings;
}

std::vector<Line> lines_for(std::string_view text, std::string_view host) {
  std::vector<Line> lines;
  std::string line;
  text = without_bom(text);
  for (auto piece : split(text, "\r\n")) {
    line += trim(piece.substr(0, piece.find('#')));
    if (line.ends_with('\\')) {
      line.pop_back();
      continue;
    }
    auto settings = settings_of(std::exchange(line, {}));
    const auto nodes =
        settings.contains("nodename") ? expand(settings["nodename"]) : Names{std::string(host)};
    if (std::any_of(nodes.begin(), nodes.end(), [&](const auto& node) {
          return node == host || node == host.substr(0, host.find('.'));
        }))
      lines.push_back(std::move(settings));
  }
  return lines;
}

Names order_of(std::vector<Line> lines, const Names& in_pci_order) {
  Names files;
  std::string detection;
  bool is_detection_own = false;  // a node's own setting beats the general one
  for (Line& line : lines) {
    if (line.contains("autodetect") && (line.contains("nodename") || !is_detection_own)) {
      detection = to_lower(line["autodetect"]);
      is_detection_own = line.contains("nodename");
    }
    if (to_lower(line["name"]) != "gpu") continue;
    if (line.contains("multiplefiles")) throw std::runtime_error("it has GPUs of several files");
    const auto list = line.contains("files") ? line["files"] : line["file"];
    if (list.empty()) continue;
    for (const auto& file : expand(list)) files.push_back(file.substr(file.rfind('/') + 1));
    if (files.size() > 1024) throw std::runtime_error("it lists over 1024 GPUs");
  }
  if (detection.empty() || detection == "off") {
    if (files.empty()) throw std::runtime_error("it lists no GPU for this host's name");
    return files;
  }
  if (detection != "nvml" && detection != "nvidia")
    throw std::runtime_error("the order of AutoDetect=" + quote(detection) + " is not known");
  if (!files.empty() && files.size() != in_pci_order.size())
    throw std::runtime_error("it lists other GPUs than Slurm detects");
  return in_pci_order;
}

}  // namespace

GpuOrder parse_gres(std::string_view text, std::string_view host,
                    const std::vector<std::string>& in_pci_order) {
  try {
    return {order_of(lines_for(text, host), in_pci_order)};
  } catch (const std::runtime_error& error) {
    return {.doubt = error.what()};
  }
}

}  // namespace gputally::batch
