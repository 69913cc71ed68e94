// All collectors, with their flags. One thread at a time.
#pragma once

#include "collectors/collector.h"

namespace gputally {

class Collectors {
 public:
  // `declare_more` may declare flags, and change the settings that all share.
  explicit Collectors(std::vector<Collector> (*declare_more)(Flags&, Context&) = nullptr);
  Collectors(const Collectors&) = delete;
  Collectors& operator=(const Collectors&) = delete;

  Flags& flags() { return flags_; }
  const std::vector<Collector>& list() const { return list_; }

  // These are for after the flags have been read.
  Context make_context(bool with_helpers, CommandTest is_of_command = {}) const;
  std::vector<SourceRecipe> enabled_sources(const Context& context) const;
  bool is_demo() const { return is_demo_; }

  // In a helper. Both take the parent's flags first, and throw std::exception with the cause.
  std::unique_ptr<Source> make_source(const Briefing& briefing);
  std::string run_task(const Briefing& briefing);

 private:
  void declare_shared_flags();
  const Collector& brief(const Briefing& briefing);

  Flags flags_;
  Context settings_;
  bool is_demo_ = false;
  std::vector<Collector> list_;
  std::map<std::string, bool> is_enabled_;
};

}  // namespace gputally
