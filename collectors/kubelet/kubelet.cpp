#include "collectors/kubelet/kubelet.h"

#include <algorithm>

#include "collectors/kubelet/grpc.h"
#include "collectors/kubelet/pod_resources.h"

namespace gputally::kubelet {
namespace {

constexpr Seconds shortest_period{0.5};  // all of the kubelet's clients share one rate limit
constexpr Seconds patience{3};
// A kubelet that has just started may not know all of its pods yet.
constexpr Seconds warm_up{15};

class KubeletProbe : public Probe {
 public:
  explicit KubeletProbe(std::string socket) : socket_(std::move(socket)) {}

  void read(Depth /*depth*/, Reading& out) override {
    if (!polled_at_ || out.time - *polled_at_ >= shortest_period) {
      polled_at_ = out.time;
      failure_ = poll(out);
    }
    if (failure_) out.missing(*failure_);
  }

 private:
  std::optional<Missing> poll(Reading& out) {
    Missing why{Quantity::other, "the kubelet's list of pods"};
    try {
      auto holdings =
          parse_pod_resources(call_grpc(socket_, "/v1.PodResourcesLister/List", patience));
      if (is_warming_up(out.time)) keep_the_unlisted(holdings);
      out.holdings = holdings_ = std::move(holdings);
      return std::nullopt;
    } catch (const std::system_error& error) {
      why.detail = socket_ + ": " + error.code().message();
      if (cause_of(error.code()) == Cause::denied) {
        why.cause = Cause::denied;
        why.cure = "only root may ask it";
      }
    } catch (const std::runtime_error& error) {
      why.detail = error.what();
    }
    return why;
  }

  // It makes a new socket at each start.
  bool is_warming_up(Instant now) {
    std::error_code ignored;
    const auto made_at = std::filesystem::last_write_time(socket_, ignored);
    if (std::exchange(socket_made_at_, made_at).value_or(made_at) != made_at)
      warm_at_ = after(now, warm_up);
    return now < warm_at_;
  }

  void keep_the_unlisted(std::vector<Holding>& holdings) const {
    for (const Holding& old : holdings_) {
      if (std::none_of(holdings.begin(), holdings.end(),
                       [&](const Holding& one) { return one.id == old.id; }))
        holdings.push_back(old);
    }
  }

  std::string socket_;
  std::optional<Instant> polled_at_;
  std::optional<Missing> failure_;
  std::vector<Holding> holdings_;
  std::optional<std::filesystem::file_time_type> socket_made_at_;
  Instant warm_at_;
};

class KubeletSource : public Source {
 public:
  explicit KubeletSource(std::string socket) : socket_(std::move(socket)) {}

  // Once there has been a socket, its absence is a fault of the kubelet.
  Discovery discover(Search& /*search*/) override {
    std::error_code error;
    has_seen_socket_ = has_seen_socket_ || std::filesystem::exists(socket_, error) || error;
    if (!has_seen_socket_)
      return {.fault = Missing{Quantity::all, "the kubelet's list of pods", Cause::unsupported,
                               "there is no " + socket_,
                               "none is needed outside Kubernetes; in a pod, mount its folder"}};
    return {{{.open = [socket = socket_] { return std::make_unique<KubeletProbe>(socket); },
              .lane = Lane::background}}};
  }

 private:
  std::string socket_;
  bool has_seen_socket_ = false;
};

}  // namespace

Collector collector(Flags& flags) {
  auto socket = std::make_shared<std::string>("/var/lib/kubelet/pod-resources/kubelet.sock");
  flags.text("kubelet.socket", "PATH", "The kubelet's pod-resources socket", *socket);
  return {.name = "kubelet",
          .description = "Which pod holds which GPU, from the kubelet",
          .make = [socket](const Context&) { return std::make_unique<KubeletSource>(*socket); }};
}

}  // namespace gputally::kubelet
