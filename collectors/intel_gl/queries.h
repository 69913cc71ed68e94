// GL_INTEL_performance_query: its functions, and the queries that a context offers. This file and
// its neighbours totals and query_ring also go into programs, so they use only the standard
// library. https://registry.khronos.org/OpenGL/extensions/INTEL/INTEL_performance_query.txt
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace gputally::intel_gl {

using Lookup = std::function<void*(const char*)>;

// Only for the thread whose context is current.
struct Gl {
  // Looks up nothing but what it takes to find that the extension is missing.
  explicit Gl(const Lookup& lookup);

  bool has_extension = false;
  const char* (*get_string)(unsigned) = nullptr;
  unsigned (*get_error)() = nullptr;
  void (*first_query)(unsigned*) = nullptr;
  void (*next_query)(unsigned, unsigned*) = nullptr;
  void (*query_info)(unsigned, unsigned, char*, unsigned*, unsigned*, unsigned*,
                     unsigned*) = nullptr;
  void (*counter_info)(unsigned, unsigned, unsigned, char*, unsigned, char*, unsigned*, unsigned*,
                       unsigned*, unsigned*, std::uint64_t*) = nullptr;
  void (*create)(unsigned, unsigned*) = nullptr;
  void (*begin)(unsigned) = nullptr;
  void (*end)(unsigned) = nullptr;
  void (*get_data)(unsigned, unsigned, int, void*, unsigned*) = nullptr;
};

enum class CounterType : unsigned {
  event = 0x94F0,
  duration_norm,
  duration_raw,
  throughput,
  raw,
  timestamp
};
enum class DataType : unsigned { uint32 = 0x94F8, uint64, float32, float64, bool32 };

struct Counter {
  std::string name;
  std::string description;
  std::string unit;  // from the description's last words; empty where it has none
  unsigned offset = 0;
  CounterType type{};
  DataType data_type{};
  std::uint64_t max = 0;
};

struct Query {
  unsigned id = 0;
  std::string name;
  unsigned data_bytes = 0;
  unsigned counter_count = 0;
  bool is_global = false;  // else it sees only its own context

  bool is_pipeline_statistics() const { return name.starts_with("Pipeline Statistics"); }
  bool is_basic_render_set() const {
    return name.starts_with("Render Metrics Basic") || name == "RenderBasic";
  }
};

// Without those that serve only Intel's own tools. Either may raise a GL error.
std::vector<Query> list_queries(const Gl& gl);
std::vector<Counter> list_counters(const Gl& gl, const Query& query);

}  // namespace gputally::intel_gl
