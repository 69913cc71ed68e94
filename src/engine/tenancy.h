// Who holds one GPU and its slices, and what each of them is billed.
#pragma once

#include "engine/books.h"
#include "engine/lot.h"
#include "engine/slice_energy.h"

namespace gputally {

class Tenancy {
 public:
  using Holdings = std::map<std::string, std::vector<Holding>>;  // by partition; "" for the whole
  struct Limits {
    std::size_t max_holders = 0;  // of one lot
    Seconds scrape_interval{};
  };

  void hold(const Holdings& holdings, Limits limits, Instant now);

  void take_slices(const Statement& statement);
  void add_slice_time(std::string_view partition, double busy_seconds);
  void add_use(double busy_seconds, double joules, SliceEnergy::Power power, Instant now);
  void attribute(const ClientWindow& window);
  void attribute(const std::vector<Charge>& charges);

  // `meters` are the whole GPU's.
  void show(Lot::Meters meters, Instant now, std::vector<Sample>& samples);

 private:
  Lot* held(const std::string& partition);

  std::map<std::string, Lot> lots_;
  SliceEnergy energy_;
  Instant shown_at_;
};

}  // namespace gputally
