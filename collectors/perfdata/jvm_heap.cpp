// The file has neither JMX's names for collectors and pools, nor always JMX's values.

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "collectors/perfdata/jvm.h"

namespace gputally::perfdata {
namespace {

enum class Gc { serial, parallel, cms, g1, z, generational_z, shenandoah, epsilon };

struct Names {
  Gc gc;
  std::array<std::string_view, 3> collectors;  // empty where the counter is not what JMX counts
  std::string_view eden, survivor, old;
};

std::optional<Names> identify(const Counters& counters, unsigned release) {
  const auto policy = counters.text("sun.gc.policy.name");
  const auto first = counters.text("sun.gc.collector.0.name");
  if (policy == "Copy:MSC")
    return Names{
        Gc::serial, {"Copy", "MarkSweepCompact"}, "Eden Space", "Survivor Space", "Tenured Gen"};
  if (policy == "ParScav:MSC")
    return Names{Gc::parallel,
                 {"PS Scavenge", "PS MarkSweep"},
                 "PS Eden Space",
                 "PS Survivor Space",
                 "PS Old Gen"};
  if (policy == "ParNew:CMS")
    return Names{Gc::cms,
                 {"ParNew", "ConcurrentMarkSweep"},
                 "Par Eden Space",
                 "Par Survivor Space",
                 "CMS Old Gen"};
  if (policy == "GarbageFirst") {
    return Names{
        Gc::g1,
        {"G1 Young Generation", "G1 Old Generation", release >= 21 ? "G1 Concurrent GC" : ""},
        "G1 Eden Space",
        "G1 Survivor Space",
        "G1 Old Gen"};
  }
  if (first.starts_with("ZGC"))
    return Names{Gc::generational_z,
                 {"ZGC Minor Pauses", "", "ZGC Major Pauses"},
                 "ZGC Young Generation",
                 "",
                 "ZGC Old Generation"};
  if (first.starts_with("Shenandoah")) return Names{.gc = Gc::shenandoah, .old = "Shenandoah"};
  if (!policy.empty() || !first.empty() || counters.has_overflowed()) return std::nullopt;
  if (counters.text("sun.gc.generation.1.space.0.name") == "Heap")
    return Names{.gc = Gc::epsilon, .old = "Epsilon Heap"};
  return Names{.gc = Gc::z, .collectors = {"", "", "ZGC Pauses"}, .old = "ZHeap"};
}

struct Pool {
  std::optional<double> used, committed, max;
};

std::optional<double> plus(std::optional<double> a, std::optional<double> b) {
  return a && b ? std::optional(*a + *b) : std::nullopt;
}

class Heap {
 public:
  Heap(const Counters& counters, const Names& names, unsigned release)
      : counters_(counters), gc_(names.gc), release_(release) {}

  Pool eden() const {
    Pool pool = space("0.space.0");
    if (gc_ == Gc::g1 || gc_ == Gc::parallel) pool.max.reset();
    // These are updated only at a collection, when eden is empty.
    if (gc_ == Gc::generational_z || (release_ >= 25 && gc_ != Gc::g1)) pool.used.reset();
    return pool;
  }

  Pool survivor() const {
    const Pool first = space("0.space.1");
    const Pool second = space("0.space.2");
    const Pool& occupied = gc_ == Gc::g1 || second.used > first.used ? second : first;
    return {plus(first.used, second.used), occupied.committed,
            gc_ == Gc::g1 || gc_ == Gc::parallel ? std::nullopt : occupied.max};
  }

  Pool old() const {
    Pool pool = space("1.space.0");
    if (gc_ == Gc::shenandoah) pool.committed = capacity("1.capacity");
    return pool;
  }

  // Where the generations are apart, one survivor space is always empty. Parallel's vary in size,
  // so the heap may have outgrown that estimate.
  std::optional<double> max(std::optional<double> committed) const {
    if (gc_ != Gc::serial && gc_ != Gc::parallel && gc_ != Gc::cms)
      return capacity("1.maxCapacity");
    const auto survivor = capacity("0.space.1.maxCapacity");
    const auto reserved = plus(capacity("0.maxCapacity"), capacity("1.maxCapacity"));
    if (!survivor || !reserved || !committed) return std::nullopt;
    return std::max(*reserved - *survivor, *committed);
  }

 private:
  std::optional<double> bytes(std::string_view name) const {
    return counters_.number(fmt::format("sun.gc.generation.{}", name));
  }

  // Up to Java 17, G1 adds 8 bytes to each, so that jstat never divides by zero.
  std::optional<double> capacity(std::string_view name) const {
    const auto value = bytes(name);
    return value && gc_ == Gc::g1 ? std::optional(*value - std::fmod(*value, 1024)) : value;
  }

  Pool space(const std::string& name) const {
    return {bytes(name + ".used"), capacity(name + ".capacity"), capacity(name + ".maxCapacity")};
  }

  const Counters& counters_;
  Gc gc_;
  unsigned release_;
};

void report_pool(std::string_view name, const Pool& pool, const Output& out) {
  out.put("jvm_memory_pool_used_bytes", {name}, pool.used);
  out.put("jvm_memory_pool_committed_bytes", {name}, pool.committed);
  out.put("jvm_memory_pool_max_bytes", {name}, pool.max);
}

// Both read 0 until the first collection. Metaspace's "maximum" is only reserved address space.
void report_metaspace(const Counters& counters, const Output& out) {
  for (const auto& [name, prefix] :
       {std::pair<std::string_view, std::string>{"Metaspace", "sun.gc.metaspace."},
        {"Compressed Class Space", "sun.gc.compressedclassspace."}}) {
    const Pool pool{counters.number(prefix + "used"), counters.number(prefix + "capacity"),
                    name == "Metaspace" ? std::nullopt : counters.number(prefix + "maxCapacity")};
    if (pool.committed > 0) report_pool(name, pool, out);
  }
}

}  // namespace

void report_heap_and_gc(const Counters& counters, unsigned release, const Output& out) {
  report_metaspace(counters, out);
  const auto names = identify(counters, release);
  if (!names) return;
  for (std::size_t i = 0; i < names->collectors.size(); ++i) {
    const auto count = counters.number(fmt::format("sun.gc.collector.{}.invocations", i));
    const auto seconds =
        counters.to_seconds(counters.number(fmt::format("sun.gc.collector.{}.time", i)));
    if (names->collectors[i].empty() || !count || !seconds) continue;
    out.put("jvm_gc_collection_seconds_count", {names->collectors[i]}, count);
    out.put("jvm_gc_collection_seconds_sum", {names->collectors[i]}, seconds);
  }

  const Heap heap(counters, *names, release);
  Pool all{0, 0};
  for (const auto& [name, pool] : {std::pair{names->eden, heap.eden()},
                                   {names->survivor, heap.survivor()},
                                   {names->old, heap.old()}}) {
    if (name.empty()) continue;
    report_pool(name, pool, out);
    all = {plus(all.used, pool.used), plus(all.committed, pool.committed)};
  }
  out.put("jvm_memory_used_bytes", {"heap"}, all.used);
  out.put("jvm_memory_committed_bytes", {"heap"}, all.committed);
  out.put("jvm_memory_max_bytes", {"heap"}, heap.max(all.committed));
}

}  // namespace gputally::perfdata
