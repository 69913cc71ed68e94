#include "collectors/drm/amd_errors.h"

#include <map>

#include "host/text.h"
#include "model/vocabulary.h"

namespace gputally::drm {

// From the MI300 on, the files are named aca_BLOCK. They win where a block has both.
AmdErrors::AmdErrors(const Path& device) {
  constexpr std::string_view prefix = "aca_";
  constexpr std::string_view suffix = "_err_count";
  std::map<std::string, std::string> files;  // by block
  for (const auto& name : list_names(device / "ras")) {
    if (name.starts_with(prefix)) files[name.substr(prefix.size())] = name;
    if (name.ends_with(suffix))
      files.try_emplace(name.substr(0, name.size() - suffix.size()), name);
    if (name == "gpu_vram_bad_pages") bad_pages_file_ = device / "ras" / name;
  }
  blocks_.reserve(files.size());
  for (const auto& [block, name] : files)
    blocks_.push_back({block, {device, "ras/" + name, Quantity::memory_errors}});
}

void AmdErrors::inspect(Pass& pass) {
  for (auto& [block, file] : blocks_) {
    const auto text = file.bytes(pass).value_or("");
    for (const auto& [row, kind] : {std::pair{"ce", severity::correctable},
                                    {"ue", severity::uncorrectable},
                                    {"de", severity::deferred}}) {
      const auto value = find_value(text, row, ":");
      const auto count =
          value ? file.checked(pass, parse_integer<std::uint64_t>(*value)) : std::nullopt;
      if (block == "umc") {
        pass.out.count("gpu_memory_errors_total", {kind}, count);
      } else {
        pass.out.count("gpu_block_errors_total", {block, kind}, count);
      }
    }
  }
  if (!bad_pages_file_.empty()) bad_pages_.give(pass.out, [&] { read_bad_pages(pass.out); });
}

// Rows are "page : size : R", for reserved; P is pending and F has failed. They can fill many
// pages.
void AmdErrors::read_bad_pages(Reading& out) const {
  const auto fail = [&](Cause cause, const char* detail) {
    out.missing({Quantity::other, "ras/gpu_vram_bad_pages", cause, detail});
  };
  std::string text;
  try {
    text = read_whole(bad_pages_file_, 4);
  } catch (const std::runtime_error& error) {
    return fail(Cause::failed, error.what());
  }
  std::map<char, std::uint64_t> pages;
  for (const auto row : split(text, "\n")) {
    if (!row.starts_with("0x") || !contains("RPF", row.substr(row.size() - 1)))
      return fail(Cause::garbled, "unexpected contents");
    ++pages[row.back()];
  }
  // All of them, so that the count does not fall when a page's state changes.
  out.count("gpu_memory_retired_pages_total", {severity::uncorrectable},
            pages['R'] + pages['P'] + pages['F']);
  out.gauge("gpu_memory_page_retirement_pending", {}, pages['P'] > 0);
  out.gauge("gpu_memory_page_retirement_failed", {}, pages['F'] > 0);
}

}  // namespace gputally::drm
