// The simulated machine's kernel: its clock, its processes, and files that are made up as they are
// read. The linker sends the collectors' own pread() here.
#pragma once

#include <functional>
#include <set>

#include "tests/fakes/tree.h"
#include "tests/simulator/truth.h"

namespace gputally::simulator {

class Host;

// A GPU's kernel driver. Programs are known by their place in the truth.
class Driver {
 public:
  virtual ~Driver() = default;

  virtual void open(std::size_t /*program*/) {}
  virtual void close(std::size_t /*program*/) {}
  // For each few milliseconds in turn.
  virtual void pass(Span /*span*/) {}
  virtual void before_reading() {}

  double suspended_seconds = 0;
  double rc6_seconds = 0;
  double possible_rc6_seconds = 0;  // had nothing watched it
};

class Host {
 public:
  Host(const Truth& what_happens, bool is_container);
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;
  ~Host();

  static constexpr unsigned keeper_pid = 40;  // the parent of a wrapped command
  static unsigned pid_of(std::size_t program) { return 1000 + static_cast<unsigned>(program); }
  static Path folder_of(std::size_t program) { return "proc/" + std::to_string(pid_of(program)); }

  void make_live_file(const Path& file, std::function<std::string()> contents) const;
  void advance(double time, Driver& driver);

  const Truth& truth;
  test::Tree tree;
  double now = 0;
  std::set<std::size_t> holding;  // programs that have the GPU open

 private:
  enum class Step { start, open, end };

  void start(std::size_t program);

  std::set<std::tuple<double, Step, std::size_t>> steps_;
};

}  // namespace gputally::simulator
