// One query of Windows' GPU performance counters. One thread at a time.
#pragma once

#include <memory>

#include "collectors/wddm/instances.h"
#include "host/shared_library.h"

namespace gputally::wddm {

struct Item {
  Instance instance;
  U64 value;
};

class Query {
 public:
  // A list is empty for a counter that cannot be read.
  struct Answer {
    std::optional<std::vector<Item>> running_time;  // in 100 ns, since the process started
    std::optional<std::vector<Item>> adapter_dedicated, adapter_shared, process_dedicated,
        process_shared;
  };

  // Both throw std::runtime_error with the cause.
  Query(const std::string& file, bool with_processes);
  Answer collect(Luid adapter);

 private:
  using Handle = void*;

  Handle add(const char16_t* path);
  std::optional<std::vector<Item>> items(Handle counter, Luid adapter);

  SharedLibrary library_;
  PdhStatus (*open_)(const char16_t*, std::uintptr_t, Handle*) = library_.require("PdhOpenQueryW");
  PdhStatus (*close_)(Handle) = library_.require("PdhCloseQuery");
  PdhStatus (*add_)(Handle, const char16_t*, std::uintptr_t,
                    Handle*) = library_.require("PdhAddEnglishCounterW");
  PdhStatus (*collect_)(Handle) = library_.require("PdhCollectQueryData");
  PdhStatus (*get_)(Handle, U32*, U32*, RawItem*) = library_.require("PdhGetRawCounterArrayW");

  std::unique_ptr<void, PdhStatus (*)(Handle)> query_{nullptr, close_};
  Handle running_time_ = nullptr;
  Handle adapter_dedicated_ = nullptr;
  Handle adapter_shared_ = nullptr;
  Handle process_dedicated_ = nullptr;
  Handle process_shared_ = nullptr;
  std::vector<RawItem> buffer_;  // the items, and after them their names
};

}  // namespace gputally::wddm
