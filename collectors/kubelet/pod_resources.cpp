#include "collectors/kubelet/pod_resources.h"

#include <stdexcept>

#include <protozero/pbf_reader.hpp>

#include "collectors/kubelet/device_ids.h"

namespace gputally::kubelet {
namespace {

constexpr std::size_t most_holdings = 4096;
constexpr std::size_t longest_text = 253;  // of a name in Kubernetes

// Every field that we need is a text or a message.
template <class Visit>
void for_each_field(std::string_view message, protozero::pbf_tag_type number, Visit visit) {
  protozero::pbf_reader reader(message.data(), message.size());
  while (reader.next(number, protozero::pbf_wire_type::length_delimited)) {
    const auto field = reader.get_view();
    visit(std::string_view(field.data(), field.size()));
  }
}

std::string text_field(std::string_view message, protozero::pbf_tag_type number) {
  std::string_view last;
  for_each_field(message, number, [&](std::string_view text) { last = text; });
  return std::string(last.substr(0, longest_text));
}

void add_container(std::string_view container, const Workload& holder,
                   std::vector<Holding>& holdings) {
  const auto add = [&](std::optional<Holding> holding) {
    if (!holding) return;
    if (holdings.size() >= most_holdings) throw std::runtime_error("it lists over 4096 held GPUs");
    holding->holder = holder;
    holdings.push_back(std::move(*holding));
  };
  for_each_field(container, 2, [&](std::string_view devices) {
    const auto resource = text_field(devices, 1);
    for_each_field(devices, 2, [&](std::string_view id) {
      add(holding_of_plugin(resource, id.substr(0, longest_text)));
    });
  });
  for_each_field(container, 5, [&](std::string_view claim) {
    for_each_field(claim, 4, [&](std::string_view resource) {
      add(holding_of_claim(text_field(resource, 2), text_field(resource, 4)));
    });
  });
}

}  // namespace

std::vector<Holding> parse_pod_resources(std::string_view message) {
  std::vector<Holding> holdings;
  try {
    for_each_field(message, 1, [&](std::string_view pod) {
      Workload holder{.pod_namespace = text_field(pod, 2), .pod = text_field(pod, 1)};
      for_each_field(pod, 3, [&](std::string_view container) {
        holder.container = text_field(container, 1);
        add_container(container, holder, holdings);
      });
    });
  } catch (const protozero::exception& error) {
    throw std::runtime_error(std::string("its reply is garbled: ") + error.what());
  }
  return holdings;
}

}  // namespace gputally::kubelet
