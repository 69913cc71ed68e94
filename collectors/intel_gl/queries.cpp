#include "collectors/intel_gl/queries.h"

#include <algorithm>
#include <array>
#include <utility>

namespace gputally::intel_gl {
namespace {

constexpr unsigned most_queries = 1024;
constexpr unsigned most_counters = 1024;
constexpr unsigned most_data_bytes = 1U << 20U;

template <class Function>
bool look_up(Function*& function, const Lookup& lookup, const char* name) {
  function = reinterpret_cast<Function*>(lookup(name));
  return function != nullptr;
}

std::string text_or_empty(const char* text) { return text == nullptr ? "" : text; }

// A lookup succeeds for any name. Each way of asking raises an error in some version of GL.
bool lists_extension(const Gl& gl, const Lookup& lookup) {
  constexpr unsigned version_name = 0x1F02;
  constexpr unsigned extensions_name = 0x1F03;
  constexpr unsigned extension_count_name = 0x821D;
  const std::string wanted = "GL_INTEL_performance_query";
  const auto version = text_or_empty(gl.get_string(version_name));
  const auto digit = version.find_first_of("0123456789");
  if (digit == std::string::npos) return false;
  if (version[digit] < '3')
    return (text_or_empty(gl.get_string(extensions_name)) + " ").find(wanted + " ") !=
           std::string::npos;

  void (*get_integer)(unsigned, int*) = nullptr;
  const char* (*get_string_at)(unsigned, int) = nullptr;
  if (!look_up(get_integer, lookup, "glGetIntegerv") ||
      !look_up(get_string_at, lookup, "glGetStringi"))
    return false;
  int count = 0;
  get_integer(extension_count_name, &count);
  for (int i = 0; i < count; ++i) {
    if (text_or_empty(get_string_at(extensions_name, i)) == wanted) return true;
  }
  return false;
}

// "... Unit: percent."
std::string unit_in(const std::string& description) {
  const auto marker = description.rfind("Unit: ");
  if (marker == std::string::npos) return {};
  return description.substr(marker + 6, description.find('.', marker) - marker - 6);
}

}  // namespace

Gl::Gl(const Lookup& lookup) {
  has_extension = look_up(get_string, lookup, "glGetString") && lists_extension(*this, lookup) &&
                  look_up(get_error, lookup, "glGetError") &&
                  look_up(first_query, lookup, "glGetFirstPerfQueryIdINTEL") &&
                  look_up(next_query, lookup, "glGetNextPerfQueryIdINTEL") &&
                  look_up(query_info, lookup, "glGetPerfQueryInfoINTEL") &&
                  look_up(counter_info, lookup, "glGetPerfCounterInfoINTEL") &&
                  look_up(create, lookup, "glCreatePerfQueryINTEL") &&
                  look_up(begin, lookup, "glBeginPerfQueryINTEL") &&
                  look_up(end, lookup, "glEndPerfQueryINTEL") &&
                  look_up(get_data, lookup, "glGetPerfQueryDataINTEL");
}

// A driver leaves outputs unwritten on an error, and refuses null ones.
std::vector<Query> list_queries(const Gl& gl) {
  std::vector<Query> queries;
  unsigned id = 0;
  if (gl.has_extension) gl.first_query(&id);
  for (unsigned walked = 0; id != 0 && walked < most_queries; ++walked) {
    std::array<char, 257> name{};
    Query query{.id = std::exchange(id, 0)};
    unsigned instances = 0;
    unsigned capabilities = 0;
    gl.query_info(query.id, name.size() - 1, name.data(), &query.data_bytes, &query.counter_count,
                  &instances, &capabilities);
    gl.next_query(query.id, &id);
    query.name = name.data();
    query.is_global = (capabilities & 1U) != 0;
    const bool is_for_tools =
        query.name.starts_with("Intel_Raw_") || query.name.ends_with("TestOa");
    if (query.data_bytes > 0 && query.data_bytes <= most_data_bytes && !is_for_tools)
      queries.push_back(std::move(query));
  }
  return queries;
}

std::vector<Counter> list_counters(const Gl& gl, const Query& query) {
  std::vector<Counter> counters;
  for (unsigned id = 1; id <= std::min(query.counter_count, most_counters); ++id) {
    std::array<char, 257> name{};
    std::array<char, 1025> description{};
    Counter counter;
    unsigned size = 0;
    unsigned type = 0;
    unsigned data_type = 0;
    gl.counter_info(query.id, id, name.size() - 1, name.data(), description.size() - 1,
                    description.data(), &counter.offset, &size, &type, &data_type, &counter.max);
    counter.name = name.data();
    counter.description = description.data();
    counter.unit = unit_in(counter.description);
    counter.type = CounterType{type};
    counter.data_type = DataType{data_type};
    if (!counter.name.empty()) counters.push_back(std::move(counter));
  }
  return counters;
}

}  // namespace gputally::intel_gl
