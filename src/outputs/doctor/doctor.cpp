#include "outputs/doctor/doctor.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/text.h"
#include "outputs/doctor/diagnosis.h"

namespace gputally {
namespace {

std::string problems_text(const DeviceView& device) {
  std::string text;
  for (const Problem& problem : device.problems) text += "  problem  " + problem.sentence() + "\n";
  return text;
}

std::string missing_text(const std::vector<Missing>& list) {
  std::string text;
  for (const Missing& missing : list) {
    text += fmt::format("  missing  {}\n    cause  {}\n     cure  {}\n", printable(missing.what),
                        printable(cause_in_words(missing)), printable(cure_for(missing)));
  }
  return text;
}

// A name may hold spaces, so all from the first path to the colon after the last one goes.
std::string without_paths(std::string_view text) {
  for (std::size_t start = 0; start < text.size(); ++start) {
    const auto rest = text.substr(start);
    const auto word = rest.substr(0, rest.find(' '));
    const bool is_path = word.find_first_of("/\\") != std::string_view::npos &&
                         word != "driver/library" && !word.starts_with("/sys/");
    if (is_path) {
      const auto end = std::min(text.find(": ", text.find_last_of("/\\")), text.size());
      return fmt::format("{}<path>{}", text.substr(0, start), text.substr(end));
    }
    start += word.size();
  }
  return std::string(text);
}

template <class Item, class Write>
std::string json_array(const std::vector<Item>& items, std::string_view separator, Write write) {
  std::string text;
  for (const auto& item : items)
    text += fmt::format("{}{}{}", text.empty() ? "" : ",", separator, write(item));
  return "[" + text + "]";
}

std::string missing_json(const std::vector<Missing>& list) {
  return json_array(list, "\n      ", [](const Missing& missing) {
    return fmt::format(R"({{"what": {}, "cause": {}, "detail": {}, "cure": {}}})",
                       quote(without_paths(missing.what)), quote(cause_name(missing.cause)),
                       quote(without_paths(missing.detail)),
                       quote(without_paths(cure_for(missing))));
  });
}

std::string source_json(const SourceView& source) {
  return fmt::format(R"({{"name": {}, "state": {}, "gpus": {}, "missing": {}}})",
                     quote(source.name), quote(status_name(source.status)), source.gpus,
                     missing_json(source.missing));
}

std::string gpu_json(const DeviceView& gpu) {
  const Identity& is = gpu.identity;
  return fmt::format(
      R"({{"gpu": {}, "model": {}, "driver": {}, "driver_version": {}, "state": {}, "health": {}, "problems": {}, "works": {}, "missing": {}}})",
      quote(is.gpu), quote(is.model), quote(is.driver), quote(is.driver_version),
      quote(status_name(gpu.status)), quote(gpu.health_name()),
      json_array(gpu.problems, "",
                 [](const Problem& problem) { return quote(problem.sentence()); }),
      json_array(what_works(gpu), "", quote), missing_json(what_is_missing(gpu)));
}

}  // namespace

std::string doctor_text(const View& view) {
  std::string text;
  for (const auto& [name, status, gpus, missing] : view.sources) {
    text += fmt::format("Source {}: {}{}\n{}", name, status_name(status),
                        gpus == 0 ? "" : fmt::format(", {} GPU{}", gpus, gpus == 1 ? "" : "s"),
                        missing_text(missing));
  }
  for (const DeviceView& gpu : view.gpus) {
    const Identity& is = gpu.identity;
    text +=
        "\n" +
        printable(fmt::format("GPU {}, {} ({}): {}", is.gpu, is.model,
                              trim(is.driver + " " + is.driver_version), status_name(gpu.status))) +
        "\n";
    text += fmt::format("   health  {}\n{}", gpu.health_name(), problems_text(gpu));
    if (const auto works = what_works(gpu); !works.empty())
      text += fmt::format("    works  {}\n", fmt::join(works, ", "));
    text += missing_text(what_is_missing(gpu));
  }
  const auto host = what_the_host_lacks(view);
  if (!host.empty() || !view.host.problems.empty())
    text += "\nHost\n" + problems_text(view.host) + missing_text(host);
  if (view.gpus.empty()) text.append("\n").append(no_gpu_advice);
  return text;
}

std::string doctor_json(const View& view, std::string_view version) {
  return fmt::format(
      "{{\n  \"version\": {},\n  \"sources\": {},\n  \"gpus\": {},\n  \"host\": {}\n}}\n",
      quote(version), json_array(view.sources, "\n    ", source_json),
      json_array(view.gpus, "\n    ", gpu_json), missing_json(what_the_host_lacks(view)));
}

}  // namespace gputally
