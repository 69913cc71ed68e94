// EGL, GLX and GL_INTEL_performance_query for one context, from the table in $FAKE_GL. Its rows are
// "Q id name size counters 0 caps" and "C id name offset size type dataType max description".
// Results are ready at the second asking. They alternate between a short span and a long one:
// GPU Time Elapsed is 1 or 3 ms, and every other counter 20 or 60. Waiting for one aborts.
// $FAKE_GL_REFUSE is "begin" or "late" to refuse all but pipeline statistics, or "never" to finish
// none.

#include <dlfcn.h>

#include <cstdint>
#include <cstring>
#include <fstream>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

namespace {

using Row = std::vector<std::string>;
struct Query {
  Row head;
  std::vector<Row> counters;
  unsigned results = 0;
};
struct Handle {
  Query* query;
  enum { idle, active, ended, asked } state = idle;
};

std::string variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets it
  return value == nullptr ? "" : value;
}

std::vector<Query> load_queries() {
  std::vector<Query> queries;
  std::ifstream file(variable("FAKE_GL"));
  for (std::string line; std::getline(file, line);) {
    Row row;
    std::istringstream cells(line);
    for (std::string cell; std::getline(cells, cell, '\t');) row.push_back(cell);
    if (line.starts_with("Q")) queries.push_back({row});
    if (line.starts_with("C")) queries.back().counters.push_back(row);
  }
  return queries;
}

std::vector<Query> queries = load_queries();
const std::string refusal = variable("FAKE_GL_REFUSE");
std::vector<Handle> handles;
unsigned error = 0;
int token = 0;

void raise_error(unsigned code) { error = error == 0 ? code : error; }
unsigned number(const std::string& text) {
  return static_cast<unsigned>(std::strtoul(text.c_str(), nullptr, 0));
}
bool refuses(const Handle& handle, std::string_view when) {
  return refusal == when && !handle.query->head[2].starts_with("Pipeline");
}

void write_result(Query& query, char* data) {
  const unsigned factor = query.results++ % 2 == 0 ? 1 : 3;
  for (const Row& counter : query.counters) {
    const std::uint64_t value =
        std::uint64_t{factor} * (counter[2] == "GPU Time Elapsed" ? 1'000'000 : 20);
    const auto put = [&](auto typed) {
      std::memcpy(data + number(counter[3]), &typed, sizeof typed);
    };
    const unsigned type = number(counter[6]);
    if (type == 0x94F8) put(static_cast<std::uint32_t>(value));
    if (type == 0x94F9) put(value);
    if (type == 0x94FA) put(static_cast<float>(value));
    if (type == 0x94FB) put(static_cast<double>(value));
    if (type == 0x94FC) put(factor - 1);
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-named-parameter): Khronos's names
extern "C" {
void* eglGetProcAddress(const char* name) {
  static void* const self = ::dlopen("libEGL.so.1", RTLD_LAZY | RTLD_NOLOAD);
  return ::dlsym(self, name);
}
void* glXGetProcAddressARB(const char* name) { return eglGetProcAddress(name); }
unsigned eglQueryDevicesEXT(int, void** devices, int* count) {
  *devices = &token;
  return static_cast<unsigned>(*count = 1);
}
const char* eglQueryDeviceStringEXT() { return "EGL_EXT_device_drm"; }
void* eglGetPlatformDisplayEXT() { return &token; }
void* eglCreateContext() { return &token; }
void* eglCreatePbufferSurface() { return &token; }
void* eglGetCurrentContext() { return &token; }
void* glXGetCurrentContext() { return &token; }
unsigned eglInitialize() { return 1; }
unsigned eglBindAPI() { return 1; }
unsigned eglChooseConfig() { return 1; }
unsigned eglMakeCurrent() { return 1; }
unsigned eglSwapBuffers() { return 1; }
unsigned eglTerminate() { return 1; }
unsigned eglDestroyContext() {
  handles.clear();
  return 1;
}
void glXSwapBuffers() {}
void glClear() {}
void glFinish() {}
void glEnable() { raise_error(0x500); }
unsigned glGetError() { return std::exchange(error, 0); }
const char* glGetString(unsigned name) {
  if (name == 0x1F03) raise_error(0x500);  // as in a core profile
  return name == 0x1F02 ? "4.6 fake" : "Fake GPU";
}
void glGetIntegerv(unsigned, int* count) { *count = queries.empty() ? 1 : 2; }
const char* glGetStringi(unsigned, int index) {
  return index == 0 ? "GL_INTEL_performance_query2" : "GL_INTEL_performance_query";
}

// Ids start at 258, with one that cannot be described, as on Windows.
void glGetFirstPerfQueryIdINTEL(unsigned* id) { *id = 258; }
void glGetNextPerfQueryIdINTEL(unsigned id, unsigned* next) {
  *next = id - 258 < queries.size() ? id + 1 : 0;
}
void glGetPerfQueryInfoINTEL(unsigned id, unsigned room, char* name, unsigned* size,
                             unsigned* counters, const unsigned* instances, unsigned* caps) {
  if (id == 258 || instances == nullptr) return raise_error(0x501);
  const Row& head = queries.at(id - 259).head;
  head[2].copy(name, room);
  *size = number(head[3]);
  *counters = number(head[4]);
  *caps = number(head[6]);
}
void glGetPerfCounterInfoINTEL(unsigned query, unsigned id, unsigned name_room, char* name,
                               unsigned text_room, char* text, unsigned* offset, unsigned* size,
                               unsigned* type, unsigned* data_type, std::uint64_t* max) {
  const Row& counter = queries.at(query - 259).counters.at(id - 1);
  counter[2].copy(name, name_room);
  if (counter.size() > 8) counter[8].copy(text, text_room);
  *offset = number(counter[3]);
  *size = number(counter[4]);
  *type = number(counter[5]);
  *data_type = number(counter[6]);
  *max = number(counter[7]);
}
void glCreatePerfQueryINTEL(unsigned query, unsigned* handle) {
  handles.push_back({&queries.at(query - 259)});
  *handle = static_cast<unsigned>(handles.size());
}
void glBeginPerfQueryINTEL(unsigned id) {
  Handle& handle = handles.at(id - 1);
  if (handle.state != Handle::idle) std::abort();
  if (refuses(handle, "begin")) return raise_error(0x502);
  handle.state = Handle::active;
}
void glEndPerfQueryINTEL(unsigned id) {
  if (std::exchange(handles.at(id - 1).state, Handle::ended) != Handle::active) raise_error(0x502);
}
void glGetPerfQueryDataINTEL(unsigned id, unsigned flags, unsigned size, char* data,
                             unsigned* written) {
  Handle& handle = handles.at(id - 1);
  if (flags == 0x83FB || size != number(handle.query->head[3])) std::abort();
  if (handle.state < Handle::ended || refuses(handle, "late")) return raise_error(0x502);
  if (refuses(handle, "never") || std::exchange(handle.state, Handle::asked) == Handle::ended)
    return;
  write_result(*handle.query, data);
  handle.state = Handle::idle;
  *written = size;
}
}
// NOLINTEND(readability-identifier-naming, readability-named-parameter)
