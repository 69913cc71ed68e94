#include "outputs/status/html.h"

#include <fmt/format.h>

#include "host/text.h"
#include "outputs/doctor/diagnosis.h"

namespace gputally::html {

std::string escape(std::string_view text) {
  std::string escaped;
  for (const char c : repair_utf8(text)) {
    if (c == '&' || c == '<' || c == '>' || c == '"' || c == '\'') {
      escaped += fmt::format("&#{};", static_cast<int>(c));
    } else {
      escaped += c;
    }
  }
  return escaped;
}

std::string state(std::string_view word) {
  return fmt::format(R"(<span class="state {0}">{0}</span>)", word);
}

std::string problems(const DeviceView& device) {
  std::string text;
  for (const Problem& problem : device.problems)
    text += fmt::format(R"(<p class="problem {}">{}</p>)", level_name(problem.rule->level),
                        escape(problem.sentence()));
  return "<div>" + text + "</div>";
}

std::string missing(const std::vector<Missing>& list) {
  if (list.empty()) return "<div></div>";
  std::string names;
  std::string reasons;
  bool is_fault = false;
  for (const Missing& one : list) {
    is_fault = is_fault || (one.cause != Cause::unsupported && one.cause != Cause::asleep);
    names += (names.empty() ? "" : "; ") + escape(one.what);
    reasons += fmt::format("<dt>{}</dt><dd>Cause: {}</dd><dd>Cure: {}</dd>", escape(one.what),
                           escape(cause_in_words(one)), escape(cure_for(one)));
  }
  return fmt::format(
      R"(<div><details><summary class="{}">Missing: {}</summary><dl>{}</dl></details></div>)",
      is_fault ? "degraded" : "quiet", names, reasons);
}

}  // namespace gputally::html
