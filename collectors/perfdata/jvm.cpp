#include "collectors/perfdata/jvm.h"

#include "host/text.h"

namespace gputally::perfdata {
namespace {

constexpr std::size_t longest_label = 256;

unsigned release_of(std::string_view version) {
  const auto parts = split(version.starts_with("1.") ? version.substr(2) : version, ".-+_");
  return parts.empty() ? 0 : parse_integer<unsigned>(parts[0]).value_or(0);
}

void report_classes(const Counters& counters, const Output& out) {
  const auto with_shared = [&](const char* plain, const char* shared) {
    const auto count = counters.number(plain);
    const auto shared_count = counters.number(shared);
    return count && shared_count ? std::optional(*count + *shared_count) : std::nullopt;
  };
  const auto loaded = with_shared("java.cls.loadedClasses", "java.cls.sharedLoadedClasses");
  const auto unloaded = with_shared("java.cls.unloadedClasses", "java.cls.sharedUnloadedClasses");
  out.put("jvm_classes_loaded_total", {}, loaded);
  out.put("jvm_classes_unloaded_total", {}, unloaded);
  if (loaded && unloaded) out.put("jvm_classes_currently_loaded", {}, *loaded - *unloaded);
}

}  // namespace

std::string_view main_of(const Counters& counters) {
  const auto command = counters.text("sun.rt.javaCommand");
  // With -jar the class path is the jar, which tells where a path with spaces ends.
  const auto jar = counters.text("java.property.java.class.path");
  const bool runs_jar = to_lower(jar).ends_with(".jar") && command.starts_with(jar);
  const auto first = runs_jar ? jar : command.substr(0, command.find(' '));
  return first.substr(first.find_last_of("/\\") + 1).substr(0, longest_label);
}

void report_jvm(const Counters& counters, const Output& out) {
  const auto version = counters.text("java.property.java.version").substr(0, longest_label);
  if (!version.empty())
    out.put("jvm_runtime_info",
            {version, counters.text("java.property.java.vm.vendor").substr(0, longest_label)}, 1);
  if (const auto milliseconds = counters.number("sun.rt.vmInitDoneTime"); milliseconds > 0)
    out.put("jvm_start_time_seconds", {}, *milliseconds / 1e3);
  out.put("jvm_threads_current", {}, counters.number("java.threads.live"));
  out.put("jvm_threads_daemon", {}, counters.number("java.threads.daemon"));
  out.put("jvm_threads_peak", {}, counters.number("java.threads.livePeak"));
  out.put("jvm_threads_started_total", {}, counters.number("java.threads.started"));
  out.put("jvm_compilation_time_seconds_total", {},
          counters.to_seconds(counters.number("java.ci.totalTime")));
  out.put("jvm_safepoints_total", {}, counters.number("sun.rt.safepoints"));
  out.put("jvm_safepoint_seconds_total", {},
          counters.to_seconds(counters.number("sun.rt.safepointTime")));
  out.put("jvm_safepoint_sync_seconds_total", {},
          counters.to_seconds(counters.number("sun.rt.safepointSyncTime")));
  report_classes(counters, out);
  report_heap_and_gc(counters, release_of(version), out);
}

}  // namespace gputally::perfdata
