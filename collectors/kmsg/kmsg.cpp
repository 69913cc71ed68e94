#include "collectors/kmsg/kmsg.h"

#include <fcntl.h>
#include <unistd.h>

#include <map>

#include "collectors/kmsg/lines.h"
#include "host/text.h"

namespace gputally::kmsg {
namespace {

constexpr std::size_t longest_record = 16384;
// In a flood, the rest waits for the next reading.
constexpr Seconds longest_backlog_read{2};
constexpr Seconds longest_read{0.05};

class LogProbe : public Probe {
 public:
  explicit LogProbe(Roots roots) : roots_(std::move(roots)) {}

  void read(Depth /*depth*/, Reading& out) override {
    if (!file_)
      file_ =
          Descriptor(::open((roots_.devfs / "kmsg").c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    const auto error = file_ ? read_records(out) : last_error();
    if (file_) out.count("gputally_kernel_log_overruns_total", {}, overruns_);
    if (!error) return;
    const Cause cause = cause_of(error);
    out.missing({Quantity::other, "the kernel's log", cause, error.message(),
                 cause == Cause::failed
                     ? ""
                     : "it takes /dev/kmsg, and CAP_SYSLOG where kernel.dmesg_restrict is 1"});
  }

 private:
  // The device gives one record for each read. A file in its place gives any part of its lines.
  std::error_code read_records(Reading& out) {
    out.logged.emplace();
    std::array<char, longest_record> buffer;  // NOLINT(*-member-init): it is filled next
    const Instant deadline = after(Clock::now(), is_backlog_ ? longest_backlog_read : longest_read);
    while (Clock::now() < deadline) {
      const auto size = ::read(file_.get(), buffer.data(), buffer.size());
      if (size < 0 && errno == EPIPE) {
        ++overruns_;
        continue;
      }
      if (size < 0 && errno != EAGAIN) return last_error();
      if (size <= 0) {
        is_backlog_ = false;
        break;
      }
      unfinished_.append(buffer.data(), static_cast<std::size_t>(size));
      std::string_view lines = std::string_view(unfinished_).substr(0, unfinished_.rfind('\n') + 1);
      const std::size_t finished = lines.size();
      while (!lines.empty()) take_record(take_piece(lines, '\n'), out);
      unfinished_.erase(0, finished);
      if (unfinished_.size() > longest_record) unfinished_ = " ";  // what follows is then no record
    }
    return {};
  }

  void take_record(std::string_view record, Reading& out) {
    for (GpuFault& fault : parse_record(record)) {
      if (fault.address.empty() && fault.incident == Incident::hang) fault.address = only_amd_gpu();
      if ((fault.address.empty() && fault.incident != Incident::driver_loaded) || is_repeat(fault))
        continue;
      // The log's clock drifts from ours, so it is used only for what we did not see arrive.
      fault.is_old = is_backlog_;
      fault.time = is_backlog_ ? std::min(fault.time, out.time) : out.time;
      fault.unix_time = unix_seconds() - Seconds(out.time - fault.time).count();
      out.logged.value().push_back(std::move(fault));
    }
  }

  // One fault often takes several lines. Changes of state are all kept, since their order matters.
  bool is_repeat(const GpuFault& fault) {
    constexpr std::size_t most_kinds = 1024;
    if (fault.incident > Incident::reset) return false;
    if (first_lines_.size() > most_kinds) first_lines_.clear();
    const auto [first, is_new] = first_lines_.try_emplace(
        {fault.address, fault.incident, fault.code, fault.is_fatal}, fault.time);
    if (!is_new && std::chrono::abs(fault.time - first->second) < Seconds{fault.is_nvidias ? 1 : 2})
      return true;
    first->second = fault.time;
    return false;
  }

  std::string only_amd_gpu() const {
    const auto names = list_addresses(roots_.sysfs / "bus/pci/drivers/amdgpu");
    return names.size() == 1 ? names.front() : "";
  }

  Roots roots_;
  Descriptor file_;
  std::string unfinished_;
  bool is_backlog_ = true;
  std::uint64_t overruns_ = 0;
  std::map<std::tuple<std::string, Incident, unsigned, bool>, Instant> first_lines_;
};

}  // namespace

Collector collector() {
  return {.name = "kmsg",
          .description = "GPUs' faults, from the kernel's log",
          .make = [](const Context& context) {
            return std::make_unique<FixedSource>(std::vector<Device>{
                {.open = [roots = context.roots] { return std::make_unique<LogProbe>(roots); },
                 .lane = Lane::background,
                 .subject = "the kernel's log"}});
          }};
}

}  // namespace gputally::kmsg
