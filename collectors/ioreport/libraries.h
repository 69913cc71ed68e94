// CoreFoundation, IOKit and IOReport, loaded at run time so that no Apple SDK is needed.
// Constructors throw std::runtime_error for a missing library or symbol. Any thread.
#pragma once

#include <cstdint>

#include "host/file.h"
#include "host/shared_library.h"

namespace gputally::ioreport {

using Ref = const void*;
using Port = std::uint32_t;

// clang-format off
struct CoreFoundation {
  explicit CoreFoundation(const Path& root)
      : library((root / "System/Library/Frameworks/CoreFoundation.framework/CoreFoundation").string()) {}

  SharedLibrary library;
  void (*release)(Ref) = library.require("CFRelease");
  unsigned long (*type_of)(Ref) = library.require("CFGetTypeID");
  unsigned long (*string_type)() = library.require("CFStringGetTypeID");
  unsigned long (*number_type)() = library.require("CFNumberGetTypeID");
  unsigned long (*data_type)() = library.require("CFDataGetTypeID");
  unsigned long (*array_type)() = library.require("CFArrayGetTypeID");
  unsigned long (*dictionary_type)() = library.require("CFDictionaryGetTypeID");
  Ref (*make_string)(Ref, const char*, std::uint32_t) = library.require("CFStringCreateWithCString");
  std::uint8_t (*string_value)(Ref, char*, long, std::uint32_t) = library.require("CFStringGetCString");
  Ref (*make_number)(Ref, long, const void*) = library.require("CFNumberCreate");
  std::uint8_t (*number_value)(Ref, long, void*) = library.require("CFNumberGetValue");
  long (*data_length)(Ref) = library.require("CFDataGetLength");
  const char* (*data_bytes)(Ref) = library.require("CFDataGetBytePtr");
  long (*array_count)(Ref) = library.require("CFArrayGetCount");
  Ref (*array_item)(Ref, long) = library.require("CFArrayGetValueAtIndex");
  Ref (*dictionary_value)(Ref, Ref) = library.require("CFDictionaryGetValue");
  Ref (*make_dictionary)(Ref, Ref*, Ref*, long, Ref, Ref) = library.require("CFDictionaryCreate");
  Ref key_callbacks = library.require("kCFTypeDictionaryKeyCallBacks");
  Ref value_callbacks = library.require("kCFTypeDictionaryValueCallBacks");
};

struct IoKit {
  explicit IoKit(const Path& root) : library((root / "System/Library/Frameworks/IOKit.framework/IOKit").string()) {}

  SharedLibrary library;
  int (*release)(Port) = library.require("IOObjectRelease");
  Ref (*matching)(const char*) = library.require("IOServiceMatching");
  int (*matching_services)(Port, Ref, Port*) = library.require("IOServiceGetMatchingServices");
  Port (*next)(Port) = library.require("IOIteratorNext");
  int (*name)(Port, char*) = library.require("IORegistryEntryGetName");
  int (*entry_id)(Port, std::uint64_t*) = library.require("IORegistryEntryGetRegistryEntryID");
  Ref (*property)(Port, Ref, Ref, std::uint32_t) = library.require("IORegistryEntryCreateCFProperty");
  int (*children)(Port, const char*, Port*) = library.require("IORegistryEntryGetChildIterator");
  int (*parent)(Port, const char*, Port*) = library.require("IORegistryEntryGetParentEntry");
  int (*open)(Port, Port, std::uint32_t, Port*) = library.require("IOServiceOpen");
  int (*close)(Port) = library.require("IOServiceClose");
  int (*call)(Port, std::uint32_t, const void*, std::size_t, void*, std::size_t*) = library.require("IOConnectCallStructMethod");
  const Port* own_task = library.require("mach_task_self_");  // from libSystem, which IOKit links
};

// Private, so kept apart: losing it must not lose the rest of IOKit.
struct HidSystem {
  explicit HidSystem(const IoKit& iokit) : library(iokit.library) {}

  const SharedLibrary& library;
  Ref (*make_client)(Ref) = library.require("IOHIDEventSystemClientCreate");
  void (*set_matching)(Ref, Ref) = library.require("IOHIDEventSystemClientSetMatching");
  Ref (*services)(Ref) = library.require("IOHIDEventSystemClientCopyServices");
  Ref (*property)(Ref, Ref) = library.require("IOHIDServiceClientCopyProperty");
  Ref (*event)(Ref, std::int64_t, std::int32_t, std::int64_t) = library.require("IOHIDServiceClientCopyEvent");
  double (*float_value)(Ref, std::int32_t) = library.require("IOHIDEventGetFloatValue");
};

struct IoReport {
  explicit IoReport(const Path& root) : library((root / "usr/lib/libIOReport.dylib").string()) {}

  SharedLibrary library;
  Ref (*channels_in_group)(Ref, Ref, std::uint64_t, std::uint64_t, std::uint64_t) = library.require("IOReportCopyChannelsInGroup");
  Ref (*subscribe)(void*, Ref, Ref*, std::uint64_t, Ref) = library.require("IOReportCreateSubscription");
  Ref (*sample)(Ref, Ref, Ref) = library.require("IOReportCreateSamples");
  Ref (*channel_name)(Ref) = library.require("IOReportChannelGetChannelName");
  Ref (*unit_label)(Ref) = library.require("IOReportChannelGetUnitLabel");
  std::uint8_t (*format)(Ref) = library.require("IOReportChannelGetFormat");
  std::int64_t (*simple_value)(Ref, std::int32_t) = library.require("IOReportSimpleGetIntegerValue");
  std::int32_t (*state_count)(Ref) = library.require("IOReportStateGetCount");
  Ref (*state_name)(Ref, std::int32_t) = library.require("IOReportStateGetNameForIndex");
  std::int64_t (*state_residency)(Ref, std::int32_t) = library.require("IOReportStateGetResidency");
};
// clang-format on

struct System {
  explicit System(Path folder) : root(std::move(folder)), cf(root), iokit(root) {}

  Path root;
  CoreFoundation cf;
  IoKit iokit;
};

}  // namespace gputally::ioreport
