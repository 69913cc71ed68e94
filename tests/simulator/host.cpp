#include "tests/simulator/host.h"

#include <sys/stat.h>

#include <algorithm>

#include <fmt/format.h>

#include "tests/fakes/processes.h"

namespace gputally::simulator {
namespace {

// By inode.
std::map<ino_t, std::function<std::string()>> live_files;

}  // namespace

Host::Host(const Truth& what_happens, bool is_container) : truth(what_happens) {
  for (unsigned pid = 1; pid <= 40; ++pid) {
    test::add_process(tree, pid, pid == 2 && !is_container ? "kthreadd" : "daemon");
    test::open_file(tree, pid, 0, "/dev/null", "");
  }
  for (std::size_t program = 0; program < truth.programs.size(); ++program) {
    const Program& one = truth.programs[program];
    steps_.insert({{one.life.from, Step::start, program},
                   {one.opens_at, Step::open, program},
                   {one.life.to, Step::end, program}});
  }
}

Host::~Host() { live_files.clear(); }

// A second link keeps the inode's number from passing to another file.
void Host::make_live_file(const Path& file, std::function<std::string()> contents) const {
  tree.write(file, "");
  struct stat status {};
  ::stat((tree.root() / file).c_str(), &status);
  std::filesystem::create_hard_link(tree.root() / file,
                                    tree.root() / std::to_string(status.st_ino));
  live_files[status.st_ino] = std::move(contents);
}

void Host::start(std::size_t program) {
  const Program& one = truth.programs[program];
  if (one.is_hidden) return;
  make_live_file(folder_of(program) / "stat", [this, program, &one] {
    return fmt::format("{} ({}{}) S {} 0 0 0 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 {:.0f} 0 0\n",
                       pid_of(program), one.pod,
                       one.renames_itself ? fmt::format(" {:.0f}", now) : "",
                       one.is_of_command ? keeper_pid : 1, 100 * one.life.from);
  });
  const auto uid =
      fmt::format("00000000-0000-4000-8000-{:012x}", std::hash<std::string>{}(one.pod) >> 16U);
  tree.write(fmt::format("log/pods/team_{}_{}", one.pod, uid), "");
  tree.write(folder_of(program) / "cgroup",
             fmt::format("0::/kubepods/pod{}/{:064x}\n", uid, std::hash<std::string>{}(one.pod)));
  tree.link(folder_of(program) / "fd/0", "/dev/null");
}

void Host::advance(double time, Driver& driver) {
  constexpr double longest_step = 0.005;
  while (now < time) {
    const double next = std::min(time, now + longest_step);
    driver.pass({now, next});
    now = next;
    for (; !steps_.empty() && std::get<double>(*steps_.begin()) <= now;
         steps_.erase(steps_.begin())) {
      const auto [at, step, program] = *steps_.begin();
      if (step == Step::start) start(program);
      if (step == Step::open) holding.insert(program), driver.open(program);
      if (step == Step::end)
        holding.erase(program), driver.close(program), tree.remove(folder_of(program));
    }
  }
  driver.before_reading();
}

// NOLINTBEGIN(readability-identifier-naming): the linker's names
extern "C" ssize_t __real_pread(int descriptor, void* buffer, std::size_t size, off_t offset);

extern "C" ssize_t __wrap_pread(int descriptor, char* buffer, std::size_t size, off_t offset) {
  struct stat status {};
  ::fstat(descriptor, &status);
  const auto live = status.st_size == 0 ? live_files.find(status.st_ino) : live_files.end();
  if (live == live_files.end()) return __real_pread(descriptor, buffer, size, offset);
  return static_cast<ssize_t>(live->second().copy(buffer, size));
}
// NOLINTEND(readability-identifier-naming)

}  // namespace gputally::simulator
