#include "collectors/nvml/library.h"

#include <fmt/format.h>

#include "host/pci_names.h"
#include "host/text.h"

namespace gputally::nvml {

std::string describe(Status status) {
  switch (status) {
    case Status::driver_not_loaded: return "the NVIDIA kernel driver is not loaded";
    case Status::version_mismatch: return "driver/library version mismatch";
    case Status::no_permission:
    case Status::operating_system: return "access to the GPU is denied";
    case Status::gpu_is_lost: return "the GPU has fallen off the bus";
    case Status::reset_required: return "the GPU needs a reset";
    case Status::insufficient_power: return "a power cable is not attached";
    case Status::irq_issue: return "the kernel has a problem with the GPU's interrupt";
    case Status::not_found:
    case Status::gpu_not_found: return "the driver does not list the GPU";
    case Status::function_not_found: return "the library lacks a function that NVML has";
    default: return fmt::format("NVML error {}", static_cast<int>(status));
  }
}

namespace {

Cause cause_of_failed_start(Status status) {
  switch (status) {
    case Status::driver_not_loaded: return Cause::no_driver;
    case Status::version_mismatch: return Cause::version_mismatch;
    case Status::no_permission:
    case Status::operating_system: return Cause::denied;
    default: return Cause::failed;
  }
}

}  // namespace

Session::Session(const std::string& library) : api(library) {
  if (const Status status = api.init(); status != Status::success)
    throw StartFailure(describe(status), cause_of_failed_start(status));
}

// The text is the only place for the function number, which a virtual function has.
std::string Session::address_of(Handle device) const {
  PciInfo pci{};
  if (api.pci_info(device, &pci) != Status::success) return {};
  pci.bus_id.back() = '\0';
  const std::string_view text = pci.bus_id.data();
  const auto function =
      is_pci_address(text) ? parse_integer<unsigned>(text.substr(text.size() - 1)) : std::nullopt;
  return format_pci_address(pci.domain, pci.bus, pci.device, function.value_or(0));
}

Handle Session::find(const std::string& address, unsigned index) const {
  Handle device = nullptr;
  const Status status = api.by_address(address.c_str(), &device);
  if (status == Status::success) return device;
  if (status == Status::gpu_is_lost || status == Status::no_permission)
    throw std::runtime_error(describe(status));
  if (api.by_index(index, &device) == Status::success && address_of(device) == address)
    return device;
  throw std::runtime_error(describe(Status::not_found));
}

std::shared_ptr<Session> Library::session() {
  const std::lock_guard lock(mutex_);
  if (auto live = session_.lock()) return live;
  if (failure_) throw StartFailure(failure_->detail, failure_->cause);
  try {
    auto started = std::make_shared<Session>(name_);
    session_ = started;
    return started;
  } catch (const StartFailure& failure) {
    failure_ = {.cause = failure.cause, .detail = failure.what()};
  } catch (const std::runtime_error& error) {
    failure_ = {.cause = Cause::no_library, .detail = error.what()};
  }
  throw StartFailure(failure_->detail, failure_->cause);
}

void Library::allow_retry() {
  const std::lock_guard lock(mutex_);
  failure_.reset();
}

void Library::check_presence() const {
  try {
    const SharedLibrary loaded(name_);
  } catch (const std::runtime_error& error) {
    throw StartFailure(error.what(), Cause::no_library);
  }
}

}  // namespace gputally::nvml
