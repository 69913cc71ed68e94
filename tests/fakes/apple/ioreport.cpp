#include <cstring>
#include <limits>

#include "tests/fakes/apple/mac.h"

namespace fake {
namespace {

// Name, unit, value and raw element, then each state's name and residency.
Plain sampled(const Channel& channel) {
  Plain plain(Plain::dictionary, "");
  std::string raw(64, '\0');
  std::memcpy(&raw[24], &channel.stamp, 8);
  plain.keys = {"name", "unit", "value", "RawElements"};
  plain.items = {channel.name.c_str(), channel.unit.c_str(), channel.value, {Plain::data, raw}};
  for (const auto& [name, residency] : channel.states) {
    plain.items.emplace_back(name.c_str());
    plain.items.emplace_back(residency);
  }
  return plain;
}

const Plain& part(const Plain* channel, int index) {
  return channel->items.at(static_cast<std::size_t>(index));
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-named-parameter): Apple's names
extern "C" {
const void* IOReportCopyChannelsInGroup(const Plain* group, const Plain*, std::uint64_t,
                                        std::uint64_t, std::uint64_t) {
  return mac().groups.contains(group->bytes) ? hand_out({Plain::dictionary, group->bytes})
                                             : nullptr;
}
const void* IOReportCreateSubscription(void*, const Plain* wanted, const void** subscribed,
                                       std::uint64_t, const void*) {
  *subscribed = hand_out({Plain::dictionary, "subscribed " + wanted->bytes});
  if (mac().refused_groups.contains(wanted->bytes)) return nullptr;
  ++mac().subscriptions[wanted->bytes];
  Plain handle(Plain::opaque, wanted->bytes);
  handle.integer = mac().wakes;
  return hand_out(handle);
}
const void* IOReportCreateSamples(const Plain* handle, const Plain* subscribed, const void*) {
  if (subscribed->bytes != "subscribed " + handle->bytes)
    mac().misuses.emplace_back("sampled other channels than the subscribed");
  if (handle->integer != mac().wakes) return nullptr;
  Plain sample = dictionary_of({{"IOReportChannels", array_of({})}});
  for (const auto& channel : mac().groups.at(handle->bytes))
    sample.items[0].items.push_back(sampled(channel));
  return hand_out(std::move(sample));
}
const void* IOReportChannelGetChannelName(const Plain* channel) { return &part(channel, 0); }
const void* IOReportChannelGetUnitLabel(const Plain* channel) { return &part(channel, 1); }
std::int32_t IOReportStateGetCount(const Plain* channel) {
  return static_cast<std::int32_t>(channel->items.size() - 4) / 2;
}
std::uint64_t IOReportChannelGetFormat(const Plain* channel) {
  return IOReportStateGetCount(channel) == 0 ? 0xAB01 : 0xAB02;
}
std::int64_t IOReportSimpleGetIntegerValue(const Plain* channel, std::int32_t) {
  return IOReportStateGetCount(channel) == 0 ? part(channel, 2).integer
                                             : std::numeric_limits<std::int64_t>::min();
}
const void* IOReportStateGetNameForIndex(const Plain* channel, std::int32_t index) {
  return &part(channel, 4 + 2 * index);
}
std::int64_t IOReportStateGetResidency(const Plain* channel, std::int32_t index) {
  return part(channel, 5 + 2 * index).integer;
}
}
// NOLINTEND(readability-identifier-naming, readability-named-parameter)

}  // namespace fake
