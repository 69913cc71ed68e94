// The faults of one GPU or NVSwitch, from the kernel's log and from NVML: how many there were, and
// which have not been put right.
#pragma once

#include <map>

#include "engine/xid_classes.h"
#include "model/view.h"

namespace gputally {

class FaultHistory {
 public:
  enum class Witness { log, nvml };
  struct Standing {
    Instant time;
    unsigned code = 0;
  };

  // A total that is new counts as born at `born_at`.
  void add(const GpuFault& fault, Witness witness, Instant born_at);
  // So that its total is there at zero.
  void expect_xid(unsigned code) { xids_[code]; }

  // The latest of each, if nothing has cleared it.
  std::optional<Standing> standing(Incident incident) const;
  std::optional<Standing> standing(XidClass kind) const;

  // With `counts_hangs`, the log is known to tell of this GPU's hangs and resets.
  void show(bool counts_hangs, std::vector<Sample>& samples) const;
  void show_as_switch(std::string_view address, std::vector<Sample>& samples) const;

 private:
  struct Count {
    double times = 0;
    Instant born_at;
    std::optional<Instant> last_at;
    Witness last_witness = Witness::log;
    double last_unix_time = 0;
  };

  void count_xid(const GpuFault& fault, Witness witness, Instant born_at);
  void clear_until(Instant time);

  std::map<unsigned, Count> xids_;
  std::optional<unsigned> last_xid_;
  double hangs_ = 0;
  double resets_ = 0;
  std::map<Incident, Standing> incidents_;
  std::map<XidClass, Standing> classes_;
};

}  // namespace gputally
