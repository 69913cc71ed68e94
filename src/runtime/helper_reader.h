// The reader that passes its jobs to a helper process, which its first job starts.
#pragma once

#include "helper/launcher.h"
#include "runtime/reader.h"

namespace gputally {

class HelperReader : public Reader {
 public:
  HelperReader(std::shared_ptr<Launcher> launcher, std::string source)
      : launcher_(std::move(launcher)), source_(std::move(source)) {}

  void run(const Job& job, const Report& report) override;
  void end() override;

 private:
  void start();
  std::optional<HelperDied> converse(const Job& job, const Report& report);

  const std::shared_ptr<Launcher> launcher_;
  const std::string source_;
  std::mutex mutex_;
  bool has_ended_ = false;
  std::shared_ptr<Child> helper_;
  std::array<std::optional<Mailbox>, 2> mailboxes_;  // by lane
};

}  // namespace gputally
