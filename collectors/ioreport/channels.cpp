#include "collectors/ioreport/channels.h"

#include "host/bytes.h"

namespace gputally::ioreport {

void Subscription::subscribe() {
  const Owned wanted(cf_, report_.channels_in_group(make_string(cf_, group_).ref(),
                                                    make_string(cf_, subgroup_).ref(), 0, 0, 0));
  is_listed_ = static_cast<bool>(wanted);
  if (!wanted) return;
  Ref subscribed = nullptr;
  handle_ = {cf_, report_.subscribe(nullptr, wanted.ref(), &subscribed, 0, nullptr)};
  channels_ = {cf_, subscribed};
}

Channel Subscription::decode(Value channel, std::string name) const {
  constexpr std::uint8_t simple_format = 1;
  constexpr std::uint8_t state_format = 2;
  constexpr std::size_t stamp_offset = 24;
  Channel decoded{.name = std::move(name),
                  .unit = Value(cf_, report_.unit_label(channel.ref())).text()};
  const auto format = report_.format(channel.ref());
  if (format == simple_format) {
    // The lowest value of all means "none".
    if (const auto value = report_.simple_value(channel.ref(), 0); value >= 0)
      decoded.value = static_cast<std::uint64_t>(value);
    decoded.stamp = little_endian(channel["RawElements"].bytes(), stamp_offset, 8).value_or(0);
  }
  const int states = format == state_format ? std::min(report_.state_count(channel.ref()), 256) : 0;
  for (int i = 0; i < states; ++i) {
    const auto residency = report_.state_residency(channel.ref(), i);
    auto state = Value(cf_, report_.state_name(channel.ref(), i)).text();
    if (residency < 0 || state.empty()) return {};  // shares of a partial list would be wrong
    decoded.states.push_back({std::move(state), static_cast<std::uint64_t>(residency)});
  }
  return decoded;
}

std::vector<Channel> Subscription::sample(const std::function<bool(std::string_view)>& is_wanted,
                                          Reading& out) {
  if ((!handle_ || !channels_) && out.time >= next_attempt_) {
    subscribe();
    next_attempt_ = after(out.time, Seconds{30});
  }
  if (!handle_ || !channels_) {
    if (is_listed_)
      out.missing({quantity_, group_, Cause::denied, "IOReport refused the subscription"});
    return {};
  }
  const Owned sample(cf_, report_.sample(handle_.ref(), channels_.ref(), nullptr));
  if (!sample) {  // as after a sleep
    handle_ = {cf_, nullptr};
    next_attempt_ = out.time;
    out.missing({quantity_, group_, Cause::failed, "IOReport gave no sample"});
  }
  std::vector<Channel> channels;
  for (const Value channel : sample["IOReportChannels"].items()) {
    auto name = Value(cf_, report_.channel_name(channel.ref())).text();
    if (is_wanted(name)) channels.push_back(decode(channel, std::move(name)));
  }
  return channels;
}

}  // namespace gputally::ioreport
