#include "report/doctor.h"

#include <algorithm>

#include <fmt/format.h>

#include "host/text.h"

namespace gputally {
namespace {

// A name from a driver or a file must not move the cursor, or start a line of its own.
std::string printable(std::string_view text) {
  std::string line = repair_utf8(text);
  for (std::size_t i = 0; i < line.size(); ++i) {
    const auto byte = static_cast<unsigned char>(line[i]);
    const bool is_c1 = byte == 0xC2 && static_cast<unsigned char>(line[i + 1]) < 0xA0;
    if (byte < ' ' || byte == 0x7F || is_c1) line.replace(i, is_c1 ? 2 : 1, "?");
  }
  return line;
}

std::string findings_text(const std::vector<Finding>& findings) {
  std::string text;
  for (const auto& [what, cause, detail, cure] : findings) {
    std::string words = cause;
    std::replace(words.begin(), words.end(), '_', ' ');
    text += fmt::format("  missing  {}\n    cause  {}: {}\n     cure  {}\n", printable(what), words,
                        printable(detail), printable(cure));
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

std::string findings_json(const std::vector<Finding>& findings) {
  return json_array(findings, "\n      ", [](const Finding& finding) {
    return fmt::format(R"({{"what": {}, "cause": {}, "detail": {}, "cure": {}}})",
                       quote(without_paths(finding.what)), quote(finding.cause),
                       quote(without_paths(finding.detail)), quote(without_paths(finding.cure)));
  });
}

std::string source_json(const SourceDiagnosis& source) {
  return fmt::format(R"({{"name": {}, "state": {}, "gpus": {}, "missing": {}}})",
                     quote(source.name), quote(source.state), source.gpus,
                     findings_json(source.missing));
}

std::string gpu_json(const GpuDiagnosis& gpu) {
  return fmt::format(
      R"({{"gpu": {}, "model": {}, "driver": {}, "driver_version": {}, "state": {}, "works": {}, "missing": {}}})",
      quote(gpu.gpu), quote(gpu.model), quote(gpu.driver), quote(gpu.driver_version),
      quote(gpu.state), json_array(gpu.works, "", quote), findings_json(gpu.missing));
}

}  // namespace

std::string doctor_text(const Diagnosis& diagnosis) {
  std::string text;
  for (const auto& [name, state, gpus, missing] : diagnosis.sources) {
    text += fmt::format("Source {}: {}{}\n{}", name, state,
                        gpus == 0 ? "" : fmt::format(", {} GPU{}", gpus, gpus == 1 ? "" : "s"),
                        findings_text(missing));
  }
  for (const auto& gpu : diagnosis.gpus) {
    text += "\n" +
            printable(fmt::format("GPU {}, {} ({}): {}", gpu.gpu, gpu.model,
                                  trim(gpu.driver + " " + gpu.driver_version), gpu.state)) +
            "\n";
    if (!gpu.works.empty()) text += fmt::format("    works  {}\n", fmt::join(gpu.works, ", "));
    text += findings_text(gpu.missing);
  }
  if (!diagnosis.host.empty()) text += "\nHost\n" + findings_text(diagnosis.host);
  if (diagnosis.gpus.empty()) {
    text +=
        "\nNo GPU found. Check that its driver is loaded, and in a container that /sys is the "
        "host's.\n"
        "--demo shows a simulated machine.\n";
  }
  return text;
}

std::string doctor_json(const Diagnosis& diagnosis, std::string_view version) {
  return fmt::format(
      "{{\n  \"version\": {},\n  \"sources\": {},\n  \"gpus\": {},\n  \"host\": {}\n}}\n",
      quote(version), json_array(diagnosis.sources, "\n    ", source_json),
      json_array(diagnosis.gpus, "\n    ", gpu_json), findings_json(diagnosis.host));
}

}  // namespace gputally
