// A card's PCIe link and errors. One thread at a time.
#pragma once

#include <array>

#include "collectors/drm/card.h"
#include "collectors/drm/sensor.h"

namespace gputally::drm {

struct Link {
  std::optional<double> generation;
  std::optional<double> width;

  bool operator==(const Link&) const = default;
};

// Empty for a speed that no generation has, and for a width of 0.
Link make_link(std::optional<double> gigatransfers, std::optional<double> width);

void report_link(Reading& out, const Link& current, const Link& best);

// The link files of one PCI function. Reading them wakes it.
class LinkFiles {
 public:
  explicit LinkFiles(const Path& function);

  Link current(Pass& pass);
  Link best(Pass& pass);
  void inspect(Pass& pass) { report_link(pass.out, current(pass), best(pass)); }

 private:
  Sensor speed_;
  Sensor width_;
  Sensor max_speed_;
  Sensor max_width_;
  Link best_;  // never changes
};

// Arc and recent Radeon GPUs sit behind a switch on the card, and their own link is the inner one.
// This is the switch's port at the slot; empty where there is none or it is hidden, as in a VM.
Path find_upstream_port(const Card& card);

// The kernel's AER counts, which are safe to read while the GPU sleeps.
class PcieErrors {
 public:
  explicit PcieErrors(const Path& function);

  void read(Pass& pass);

 private:
  std::array<Sensor, 3> files_;
};

}  // namespace gputally::drm
