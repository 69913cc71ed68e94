#include "host/procstat.h"
#include "host/text.h"

namespace gputally {

// "12 (any ) name) S 1 ..."
std::optional<ProcessStat> read_stat(const Path& procfs, Pid pid) {
  const auto text = read_text(procfs / to_string(pid) / "stat");
  const auto open = text.find('(');
  const auto close = text.rfind(')');
  if (close == std::string::npos || open > close) return std::nullopt;
  const auto fields = split(std::string_view(text).substr(close + 1), " ");
  // They are numbered as in proc(5), where the one after the name is the third.
  const auto field = [&](std::size_t number) {
    return number - 3 < fields.size() ? parse_integer<std::uint64_t>(fields[number - 3]).value_or(0)
                                      : 0;
  };
  return ProcessStat{text.substr(open + 1, close - open - 1), static_cast<Pid>(field(4)),
                     static_cast<unsigned>(field(9)), field(22), field(28)};
}

std::optional<unsigned> read_uid(const Path& procfs, Pid pid) {
  const auto status = read_text(procfs / to_string(pid) / "status");
  const auto uids = split(find_value(status, "Uid", ":").value_or(""), "\t ");
  return uids.empty() ? std::nullopt : parse_integer<unsigned>(uids[0]);
}

std::vector<std::string> read_arguments(const Path& procfs, Pid pid) {
  const auto text = read_text(procfs / to_string(pid) / "cmdline");
  std::vector<std::string> arguments;
  for (std::string_view rest = text; !rest.empty();) arguments.emplace_back(take_piece(rest, '\0'));
  return arguments;
}

}  // namespace gputally
