#include "tests/simulator/loads.h"

#include <cmath>

namespace gputally::simulator {

Program Loads::periodic(const std::string& pod, double busy, double period) {
  Program program = idle(pod);
  const double first = loaded.from + between(0, period);
  for (int turn = 0; first + turn * period + busy <= loaded.to; ++turn)
    program.work.push_back({first + turn * period, first + turn * period + busy});
  return program;
}

Program Loads::bursty(const std::string& pod, double mean_busy, double mean_pause) {
  Program program = idle(pod);
  const auto about = [&](double mean) { return std::exponential_distribution(1 / mean)(random_); };
  for (double time = loaded.from + about(mean_pause); time < loaded.to;) {
    program.work.push_back({time, std::min(time + about(mean_busy), loaded.to)});
    time = program.work.back().to + about(mean_pause);
  }
  return program;
}

Program Loads::one_job(const std::string& pod, double start, double opens_after, double busy) {
  const double opens_at = start + opens_after;
  return {pod, {start, opens_at + busy}, opens_at, {{opens_at, opens_at + busy}}};
}

Programs Loads::back_to_back(const std::string& pod, double life) {
  Programs programs;
  for (double time = loaded.from + between(0, 2); time + 1.2 * life < loaded.to;) {
    programs.push_back(one_job(pod, time, 0.02, life * between(0.8, 1.2) - 0.02));
    time = programs.back().life.to + 0.01;
  }
  return programs;
}

Programs Loads::late_openers(const std::string& pod, double opens_after, double busy) {
  Programs programs;
  for (double time = loaded.from + between(0, 5); time + opens_after + busy < loaded.to;) {
    programs.push_back(one_job(pod, time, opens_after, busy));
    time = programs.back().life.to + between(5, 80);
  }
  return programs;
}

Programs Loads::mix() {
  const auto scale = [&](double low, double high) {
    return std::exp(between(std::log(low), std::log(high)));
  };
  Programs programs;
  for (auto pods = 2 + random_() % 3; pods > 0; --pods) {
    const std::string pod = "pod" + std::to_string(pods);
    const double length = scale(0.2, 20);
    const double pause = length * scale(0.5, 8);
    const auto kind = random_() % 4;
    if (kind == 0) programs.push_back(periodic(pod, length, length + pause));
    if (kind == 1) programs.push_back(bursty(pod, length, pause));
    if (kind < 2) continue;
    const double opens_after = kind == 2 ? scale(0.02, 0.5) : scale(2, 20);
    for (double time = loaded.from; time + opens_after + 2 * length < loaded.to;) {
      programs.push_back(one_job(pod, time, opens_after, length * between(0.5, 2)));
      time = programs.back().life.to + pause * between(0, 2);
    }
  }
  programs.push_back(idle("idle"));
  return programs;
}

}  // namespace gputally::simulator
