// What is known of each group's work between two readings of a GPU's clients.
#pragma once

#include <map>
#include <string>

#include "host/time.h"
#include "model/workload.h"

namespace gputally {

// How a group's driver tells of its time.
enum class Timing { counted, sampled, none };

struct GroupWork {
  // By the clients' own counters. A client that was found late brings earlier time too.
  double seconds = 0;
  double core_seconds = 0;    // the part on engines that draw or compute
  double proven_seconds = 0;  // the GPU was busy for at least this long

  Timing timing = Timing::counted;
  std::string engine;                             // on which time without a counter is booked
  std::map<std::string, double> sampled_seconds;  // by engine, as the driver's samples suggest

  // The time in which a client of it ended, and may have worked unseen; and how busy it last was.
  double unseen_seconds = 0;
  double last_share = 0;
  bool was_sampled = false;  // the one that ended
};

struct ClientWindow {
  double span() const { return Seconds(end - start).count(); }
  // Takes in the window that follows.
  void extend(ClientWindow next);

  Instant start;
  Instant end;
  // Leaves out groups that are known to have been idle. The empty group stands for processes that
  // ended before they could be named.
  std::map<Group, GroupWork> groups;
  bool has_churn = false;    // a client came or went
  bool keeps_awake = false;  // a client holds the GPU awake
};

}  // namespace gputally
