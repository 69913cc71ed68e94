// The readers of one source, which start as the engine's jobs name them. Any thread.
#pragma once

#include <map>

#include "helper/launcher.h"
#include "runtime/reader.h"

namespace gputally {

class Readers {
 public:
  // With no launcher, even a vendor's library runs in this process.
  Readers(SourceRecipe recipe, std::shared_ptr<Launcher> launcher)
      : recipe_(std::move(recipe)),
        launcher_(recipe_.needs_helper ? std::move(launcher) : nullptr) {}

  const std::string& name() const { return recipe_.name; }
  bool has_helper() const { return launcher_ != nullptr; }

  // Quick, so that it can be called under the lock that orders jobs and endings.
  std::shared_ptr<Reader> find_or_make(ReaderId id);
  void run(Reader& reader, const Job& job, const Reader::Report& report);
  void end(ReaderId id);
  void end_all();
  // Closing a device can block, so this is for a thread that may.
  void destroy_ended();

 private:
  // A search that found neither the library nor a device, which a new helper would only repeat.
  struct FruitlessSearch {
    Discovered result;
    std::string signs;
    Instant made_at;
    Seconds stands_for;
  };

  void search_unless_fruitless(Reader& reader, const Job& job, const Reader::Report& report);

  const SourceRecipe recipe_;
  const std::shared_ptr<Launcher> launcher_;
  std::mutex mutex_;
  std::map<ReaderId, std::shared_ptr<Reader>> readers_;
  std::vector<std::shared_ptr<Reader>> ended_;
  ReaderId last_searched_ = 0;
  std::optional<FruitlessSearch> fruitless_;
};

}  // namespace gputally
