// A source whose devices do what the test says.
#pragma once

#include <functional>

#include "metrics/source.h"

namespace gputally::test {

struct Script {
  std::function<void(Depth, Reading&)> read = [](Depth, Reading&) {};
  std::function<PowerState()> power_state = [] { return PowerState{}; };
  std::function<void()> release = [] {};
};

class ScriptedProbe : public Probe {
 public:
  explicit ScriptedProbe(Script script) : script_(std::move(script)) {}

  PowerState power_state() override { return script_.power_state(); }
  void read(Depth depth, Reading& out) override { script_.read(depth, out); }
  void release() override { script_.release(); }

 private:
  Script script_;
};

inline Device scripted_device(const std::string& gpu, const Script& script) {
  return {.identity = {.gpu = gpu},
          .open = [script] { return std::make_unique<ScriptedProbe>(script); }};
}

class ScriptedSource : public Source {
 public:
  explicit ScriptedSource(std::function<Discovery()> discover) : discover_(std::move(discover)) {}

  Discovery discover() override { return discover_(); }

 private:
  std::function<Discovery()> discover_;
};

}  // namespace gputally::test
