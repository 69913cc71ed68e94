// The lines that top shows: the GPUs, their problems, and then their processes. Any thread.
#pragma once

#include <array>

#include "model/view.h"

namespace gputally {

enum class SortKey { load, memory, watts, gpu, pid, user, name };

// Each begins with the key that chooses it.
inline constexpr std::array<std::string_view, 7> sort_key_names{"load", "memory", "watts", "gpu",
                                                                "pid",  "user",   "name"};

// Throws std::invalid_argument with the choices.
SortKey parse_sort_key(std::string_view text);

// Which processes to list, and in what order.
struct Selection {
  SortKey sort = SortKey::load;
  bool is_reversed = false;
  std::string filter;
};

// The view needs its trends. The first line is a title.
std::vector<std::string> listing(const View& view, std::string_view host_name,
                                 const Selection& selection, std::size_t width, bool has_colour);

}  // namespace gputally
