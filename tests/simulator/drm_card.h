// What the simulated DRM drivers share: a card in sysfs, its clients' files, and runtime sleep.
#pragma once

#include "tests/simulator/drivers.h"

namespace gputally::simulator {

class DrmDriver : public Driver {
 public:
  void open(std::size_t program) override;
  void pass(Span span) override;

 protected:
  DrmDriver(Host& simulated, std::string name, Sleep sleep, double autosuspend_delay);

  static std::string address(std::size_t card);
  static Path device(std::size_t card) { return "sys/devices/pci0000:00/" + address(card); }
  void plug(std::size_t card, const std::string& id);
  // Reading it wakes the GPU, and restarts the time to its next sleep.
  void make_sensor(const Path& file, std::function<double()> value);
  void touch() { touched_at_ = host.now; }
  bool is_suspended() const;

  // The lines after those that every driver has.
  virtual std::string fdinfo(std::size_t program) = 0;
  virtual bool is_held_awake() const = 0;

  Host& host;

 private:
  std::string name_;
  Sleep sleep_;
  double autosuspend_delay_;
  double touched_at_ = 0;
};

}  // namespace gputally::simulator
