// A source whose devices do what the test says.
#pragma once

#include <functional>

#include "model/source.h"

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
  explicit ScriptedSource(std::function<Discovery(Search&)> discover)
      : discover_(std::move(discover)) {}

  Discovery discover(Search& search) override { return discover_(search); }

 private:
  std::function<Discovery(Search&)> discover_;
};

inline SourceRecipe scripted_source(const std::string& name,
                                    const std::function<Discovery(Search&)>& discover,
                                    bool needs_helper = false) {
  return {name, [discover] { return std::make_unique<ScriptedSource>(discover); }, needs_helper};
}

}  // namespace gputally::test
