#include "outputs/prometheus/page.h"

#include <unordered_map>

namespace gputally {

void write_view(const View& view, PageWriter& writer, std::optional<Instant> last_view) {
  // A group's labels are long, and come with several series.
  std::unordered_map<const Workload*, std::string> group_texts;
  std::vector<std::string> gpu_texts;
  for (const DeviceView& gpu : view.gpus)
    append_label(gpu_texts.emplace_back(), "gpu", repair_utf8(gpu.identity.gpu));

  const auto write = [&, unix_now = unix_seconds(), now = Clock::now()](
                         const Sample& sample, std::string_view own, std::string_view more) {
    if (!last_view || sample.born_at <= *last_view)
      return writer.add(*sample.key.metric, own, more, sample.value);
    writer.add(*sample.key.metric, own, more, 0, unix_now - Seconds(now - sample.born_at).count());
  };
  std::string own;
  const std::string none;
  for_each_sample(view, [&](const DeviceView& device, const Sample& sample) {
    own = &device == &view.host ? none
                                : gpu_texts[static_cast<std::size_t>(&device - view.gpus.data())];
    for_each_own_label(sample.key, [&](std::string_view name, std::string_view value) {
      append_label(own, name, value);
    });
    const Group& group = sample.key.labels.group;
    if (!group) return write(sample, own, {});
    std::string& text = group_texts[&*group];
    if (text.empty()) {
      text.reserve(256);  // a pod's labels
      for_each_group_label(sample.key, [&](std::string_view name, std::string_view value) {
        append_label(text, name, value);
      });
    }
    write(sample, own, text);
  });
}

}  // namespace gputally
