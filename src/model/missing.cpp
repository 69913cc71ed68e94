#include "model/missing.h"

#include <cerrno>

namespace gputally {

std::string_view cause_name(Cause cause) {
  switch (cause) {
    case Cause::unsupported: return "unsupported";
    case Cause::denied: return "denied";
    case Cause::garbled: return "garbled";
    case Cause::overdue: return "overdue";
    case Cause::crashed: return "crashed";
    case Cause::asleep: return "asleep";
    case Cause::ambiguous: return "ambiguous";
    case Cause::no_library: return "no_library";
    case Cause::no_driver: return "no_driver";
    case Cause::version_mismatch: return "version_mismatch";
    case Cause::no_host_pid_namespace: return "no_host_pid_namespace";
    case Cause::failed: break;
  }
  return "failed";
}

Cause cause_of(std::error_code error) {
  switch (error.value()) {
    case ENOENT:
    case EOPNOTSUPP:
    case EINVAL:
    case ENODATA: return Cause::unsupported;
    case EACCES:
    case EPERM: return Cause::denied;
    default: return Cause::failed;
  }
}

std::string Missing::sentence() const {
  return "cannot read " + what + " (" + std::string(cause_name(cause)) +
         "): " + detail_with_example() + (cure.empty() ? "" : "; " + cure);
}

}  // namespace gputally
