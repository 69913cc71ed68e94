#include "tests/simulator/cases.h"

#include <cmath>

#include <fmt/format.h>

namespace gputally::simulator {
namespace {

using Scenes = std::vector<Scene>;
using Values = std::vector<double>;
using Amount = double Tally::*;

constexpr Amount busy_time = &Tally::seconds;
constexpr Amount energy = &Tally::joules;
const char* word(Amount amount) { return amount == busy_time ? "time" : "energy"; }

Figure of_gpu(Amount amount, double low, double high) {
  return {fmt::format("GPU's {}", word(amount)),
          [=](const Outcome& outcome) {
            return Values{outcome.gpus.exported.*amount / outcome.gpus.truth.*amount};
          },
          low, high};
}

Figure of_gpu_over_45_s(Amount amount) {
  const auto measure = [=](const Outcome& outcome) {
    Values shares;
    const auto& at = outcome.gpus_by_scrape;
    for (std::size_t first = 1; 15.0 * static_cast<double>(first + 4) <= loaded.to; ++first) {
      shares.push_back((at[first + 3].exported.*amount - at[first].exported.*amount) /
                       (at[first + 3].truth.*amount - at[first].truth.*amount));
    }
    return shares;
  };
  return {fmt::format("GPU's {} over 45 s", word(amount)), measure, 0.8, 1.2};
}

// Each pod whose name starts with "job".
Figure of_jobs(Amount amount, double low, double high) {
  const auto measure = [=](const Outcome& outcome) {
    Values shares;
    for (const auto& [name, pod] : outcome.pods) {
      if (name.starts_with("job") && pod.truth.seconds > 0)
        shares.push_back(pod.exported.*amount / pod.truth.*amount);
    }
    return shares;
  };
  return {fmt::format("Pod's {}", word(amount)), measure, low, high};
}

// What all pods together got too much or too little, as a share of their use.
Figure misplaced(Amount amount, bool is_excess, double most) {
  const auto measure = [=](const Outcome& outcome) {
    double wrong = 0;
    double all = 0;
    for (const auto& [name, pod] : outcome.pods) {
      wrong += std::max((pod.exported.*amount - pod.truth.*amount) * (is_excess ? 1 : -1), 0.0);
      all += pod.truth.*amount;
    }
    return Values{wrong / all};
  };
  return {fmt::format("Pods' {} {}", word(amount), is_excess ? "overcharged" : "undercharged"),
          measure, 0, most};
}

Figure unattributed_time(double low, double high) {
  return {"Unattributed time",
          [](const Outcome& outcome) {
            return Values{outcome.unattributed.seconds / outcome.gpus.truth.seconds};
          },
          low, high};
}

Figure one_value(const std::string& name, const std::function<double(const Outcome&)>& value,
                 double low, double high) {
  return {name, [=](const Outcome& outcome) { return Values{value(outcome)}; }, low, high};
}

Program rocm(Program program, std::size_t card = 0) {
  program.uses_rocm = true;
  program.card = card;
  return program;
}

Program hidden(Program program) {
  program.is_hidden = true;
  return program;
}

Scenes on_each(std::initializer_list<std::variant<Amd, Intel, Nvidia>> gpus,
               const Programs& programs) {
  Scenes scenes;
  for (const auto& gpu : gpus) scenes.push_back({gpu, programs});
  return scenes;
}

Scenes on_each_nvml(const Programs& programs) {
  return on_each(
      {
          Nvidia{},
          Nvidia{ProcessMean::since_cursor},
      },
      programs);
}

void add_sampling(std::vector<Case>& cases) {
  cases.push_back({"A steady job, on each kind of GPU",
                   [](Loads&) {
                     return on_each(
                         {Amd{}, Intel{}, Intel{.has_pmu = false}, Intel{.is_xe = true}, Nvidia{}},
                         {Loads::one_job("job", loaded.from, 0.1, 599)});
                   },
                   {of_gpu(busy_time, 0.99, 1.01), of_jobs(busy_time, 0.99, 1.01),
                    of_jobs(energy, 0.99, 1.01)}});
  cases.push_back(
      {"A 30 % load with a period of 0.5, 1 or 2 s, on amdgpu, with and without a client that can "
       "be seen",
       [](Loads& loads) {
         Scenes scenes;
         for (const double period : {0.5, 1.0, 2.0}) {
           scenes.push_back({Amd{}, {loads.periodic("job", 0.3 * period, period)}});
           scenes.push_back({Amd{}, {hidden(loads.periodic("job", 0.3 * period, period))}});
         }
         return scenes;
       },
       {of_gpu(busy_time, 0.97, 1.03), of_gpu(energy, 0.97, 1.03), of_gpu_over_45_s(busy_time),
        of_gpu_over_45_s(energy)}});
  cases.push_back(
      {"A resident program's 3 s job every 13 s, on an AMD or Intel card that may suspend",
       [](Loads& loads) {
         return on_each({Amd{Sleep::held_awake}, Amd{Sleep::suspends},
                         Intel{.sleep = Sleep::suspends}, Intel{false, false, Sleep::suspends}},
                        {loads.periodic("job", 3, 13)});
       },
       {of_gpu(busy_time, 0.97, 1.05), of_gpu(energy, 0.95, 1.05), of_jobs(busy_time, 0.99, 1.01),
        of_jobs(energy, 0.92, 1.05)}});
  cases.push_back(
      {"The same cards and xe, with a resident program that does nothing",
       [](Loads&) {
         return on_each({Amd{Sleep::suspends}, Intel{.sleep = Sleep::suspends},
                         Intel{true, true, Sleep::suspends}},
                        {Loads::idle("idle")});
       },
       {one_value(
           "Time suspended",
           [](const Outcome& outcome) { return outcome.suspended_seconds / run_seconds; }, 0.93,
           1)}});
  cases.push_back(
      {"xe, with 1.5 s of work in every 11.3, with and without a client that can be seen",
       [](Loads& loads) {
         const Program job = loads.periodic("job", 1.5, 11.3);
         return Scenes{{Intel{true, true, Sleep::suspends}, {job}},
                       {Intel{true, true, Sleep::held_awake}, {job}},
                       {Intel{true, true, Sleep::held_awake}, {hidden(job)}, true}};
       },
       {of_gpu(busy_time, 0.95, 1.05),
        one_value(
            "Time in RC6", [](const Outcome& outcome) { return outcome.rc6_share; }, 0.95, 1)}});
  cases.push_back(
      {"xe under a 2 % desktop load",
       [](Loads& loads) {
         const Program job = loads.periodic("job", 0.005, 0.25);
         return Scenes{{Intel{.is_xe = true}, {job}}, {Intel{.is_xe = true}, {hidden(job)}, true}};
       },
       {one_value(
           "Time in RC6", [](const Outcome& outcome) { return outcome.rc6_share; }, 0.99, 1)}});
}

void add_short_processes(std::vector<Case>& cases) {
  for (const auto& [life, least] : {std::pair{0.3, 0.8}, {1.0, 0.95}, {3.0, 0.97}, {10.0, 0.99}}) {
    cases.push_back(
        {fmt::format("Back-to-back processes of {} s in one pod, on amdgpu and NVML", life),
         [life = life](Loads& loads) {
           Programs programs = loads.back_to_back("job", life);
           programs.push_back(Loads::idle("idle"));
           Scenes scenes = on_each_nvml(programs);
           scenes.push_back({Amd{}, programs});
           return scenes;
         },
         {of_jobs(busy_time, least, 1.03), of_jobs(energy, least, 1.03)}});
  }
  cases.push_back({"An Intel card with no PMU, full of 1 s processes",
                   [](Loads& loads) {
                     return on_each({Intel{.has_pmu = false}, Intel{true, false}},
                                    loads.back_to_back("job", 1));
                   },
                   {of_gpu(busy_time, 0.9, 1.01), of_jobs(energy, 0.9, 1.03)}});
  cases.push_back({"A program opens the GPU 9 s after its start, and works for 30 s",
                   [](Loads& loads) {
                     return on_each(
                         {Amd{}, Amd{Sleep::suspends}, Intel{}, Intel{.has_pmu = false}, Nvidia{}},
                         loads.late_openers("job", 9, 30));
                   },
                   {of_jobs(busy_time, 0.95, 1.03), of_jobs(energy, 0.95, 1.05)}});
  cases.push_back(
      {"Lone processes that start, work for 1 s and end, beside an idle one, under NVML",
       [](Loads& loads) {
         Programs programs = loads.late_openers("job", 0.3, 1);
         for (Program& one : programs) one.opens_at -= 0.2;
         programs.push_back(Loads::idle("idle"));
         return on_each({Nvidia{}}, programs);
       },
       {of_jobs(busy_time, 0.97, 1.03)}});
  cases.push_back({"Processes that work for 1 s, rest for 14 s, work for 1 s and end, under NVML",
                   [](Loads& loads) {
                     Programs programs = loads.late_openers("job", 0.3, 16);
                     for (Program& one : programs)
                       one.work = {{one.opens_at + 0.05, one.opens_at + 1},
                                   {one.life.to - 1, one.life.to - 0.05}};
                     programs.push_back(Loads::idle("idle"));
                     return on_each({Nvidia{}}, programs);
                   },
                   {of_jobs(busy_time, 0.95, 1.03)}});
  cases.push_back(
      {"Jobs of 20 s follow each other within a second, from two pods in turn, under NVML",
       [](Loads& loads) {
         Programs programs{Loads::one_job("job0", loaded.from, 0.3, 20)};
         while (programs.size() < 27)
           programs.push_back(Loads::one_job(fmt::format("job{}", programs.size() % 2),
                                             programs.back().life.to, loads.between(0.2, 1),
                                             programs.size() % 2 == 0 ? 20 : 19));
         return on_each({Nvidia{}}, programs);
       },
       {of_jobs(busy_time, 0.97, 1.03)}});
  cases.push_back({"A program opens it after 7 s and works for 3 s, beside another pod's bursts",
                   [](Loads& loads) {
                     Programs programs = loads.late_openers("job", 7, 3);
                     programs.push_back(loads.bursty("other", 5, 10));
                     return on_each({Amd{}, Amd{Sleep::suspends}, Intel{}}, programs);
                   },
                   {of_jobs(busy_time, 0.85, 1.03)}});
  cases.push_back({"Short processes of 1 s beside a steady job that cannot be seen, on amdgpu",
                   [](Loads& loads) {
                     Programs programs = loads.back_to_back("job", 1);
                     programs.push_back(hidden(Loads::one_job("outsider", loaded.from, 0.1, 599)));
                     return Scenes{{Amd{}, programs}};
                   },
                   {of_jobs(busy_time, 0.95, 1.08)}});
}

void add_uncounted(std::vector<Case>& cases) {
  cases.push_back(
      {"NVML, 1 s of work in every 15, under each model and with host pids in a container",
       [](Loads& loads) {
         const Program job = loads.periodic("job", 1, 15);
         Scenes scenes = on_each_nvml({job, Loads::idle("idle")});
         scenes.push_back({Nvidia{.has_host_pids = true}, {job}, true});
         return scenes;
       },
       {of_jobs(busy_time, 0.95, 1.03), of_jobs(energy, 0.9, 1.05)}});
  cases.push_back({"One ROCm job, with and without `cu_occupancy`, and with KFD's topology denied",
                   [](Loads& loads) {
                     return on_each({Amd{.kfd = Kfd::with_occupancy}, Amd{Sleep::suspends},
                                     Amd{.kfd = Kfd::topology_denied}},
                                    {rocm(loads.bursty("job", 8, 8)), Loads::idle("idle")});
                   },
                   {of_jobs(busy_time, 0.95, 1.05), of_jobs(energy, 0.95, 1.05)}});
  const auto two_jobs = [](Loads& loads) {
    return Programs{rocm(loads.bursty("job1", 10, 10)), rocm(loads.bursty("job2", 20, 5))};
  };
  cases.push_back(
      {"Two ROCm jobs with `cu_occupancy`",
       [=](Loads& loads) { return on_each({Amd{.kfd = Kfd::with_occupancy}}, two_jobs(loads)); },
       {of_jobs(busy_time, 0.88, 1.12)}});
  cases.push_back({"Two ROCm jobs without it",
                   [=](Loads& loads) {
                     return on_each({Amd{}, Amd{.kfd = Kfd::topology_denied}}, two_jobs(loads));
                   },
                   {unattributed_time(0.97, 1.03),
                    one_value(
                        "Runs that name the cause",
                        [](const Outcome& outcome) { return outcome.named_ambiguity; }, 1, 1)}});
  cases.push_back(
      {"An MI250, with a job on its second die or on both",
       [](Loads& loads) {
         const Amd mi250{.kfd = Kfd::with_occupancy, .is_mi250 = true};
         return Scenes{
             {mi250, {rocm(loads.bursty("job", 20, 5), 1)}},
             {mi250, {rocm(loads.bursty("job1", 5, 15), 0), rocm(loads.bursty("job2", 20, 5), 1)}}};
       },
       {of_gpu(energy, 0.97, 1.03), of_jobs(energy, 0.93, 1.07)}});
}

void add_groups(std::vector<Case>& cases) {
  cases.push_back({"A process that is busy 0.05 % of the time",
                   [](Loads& loads) {
                     return on_each({Amd{}, Intel{}, Intel{.has_pmu = false}, Nvidia{}},
                                    {loads.periodic("job", 0.0005, 1)});
                   },
                   {one_value(
                       "Its share of the card's energy",
                       [](const Outcome& outcome) {
                         return outcome.pods.at("job").exported.joules / outcome.gpus.truth.joules;
                       },
                       0, 0.01)}});
  cases.push_back({"64 small pods have ended, then one big job runs",
                   [](Loads&) {
                     Programs programs{Loads::one_job("job", 150, 0.1, 470)};
                     for (int pod = 0; pod < 64; ++pod)
                       programs.push_back(Loads::one_job("small" + std::to_string(pod),
                                                         loaded.from + 2 * pod, 0.1, 1.8));
                     return on_each({Amd{}, Nvidia{}}, programs);
                   },
                   {of_jobs(busy_time, 0.99, 1.01)}});
  cases.push_back({"One process keeps renaming itself",
                   [](Loads& loads) {
                     Program job = loads.bursty("job", 5, 1);
                     job.renames_itself = true;
                     return on_each({Amd{}, Nvidia{}}, {job});
                   },
                   {one_value(
                       "Its groups, as a share of one",
                       [](const Outcome& outcome) { return outcome.most_groups; }, 1, 1)}});
}

Figure of_holders(const std::string& name, std::map<std::string, Outcome::Pair> Outcome::*bills,
                  Amount amount, double error) {
  const auto measure = [=](const Outcome& outcome) {
    Values shares;
    for (const auto& [pod, bill] : outcome.*bills) {
      if (bill.truth.*amount > 0) shares.push_back(bill.exported.*amount / bill.truth.*amount);
    }
    return shares;
  };
  return {name, measure, 1 - error, 1 + error};
}

void add_holders(std::vector<Case>& cases) {
  const auto within = [](double error) {
    return std::vector{of_holders("Time held", &Outcome::held, busy_time, 0.01),
                       of_holders("Holder's time", &Outcome::holders, busy_time, error),
                       of_holders("Holder's energy", &Outcome::holders, energy, error)};
  };
  const auto held_by = [](Scenes scenes, const decltype(Scene::holders)& holders) {
    for (Scene& scene : scenes) scene.holders = holders;
    return scenes;
  };
  cases.push_back(
      {"Two pods hold a GPU in turn, and no process can be seen",
       [=](Loads& loads) {
         return held_by(
             on_each({Amd{}, Intel{}, Nvidia{}},
                     {hidden(Loads::one_job("job-a", loads.between(30, 40), 0.1, 250)),
                      hidden(Loads::one_job("job-b", loads.between(340, 350), 0.1, 250))}),
             {{"job-a", {20, 325}}, {"job-b", {325, 630}}});
       },
       within(0.01)});
  const auto shared = [=](Loads& loads, double second_start,
                          std::initializer_list<std::variant<Amd, Intel, Nvidia>> gpus) {
    return held_by(
        on_each(gpus, {Loads::one_job("job-a", loads.between(40, 50), 0.1, 140),
                       Loads::one_job("job-b", second_start + loads.between(0, 10), 0.1, 140),
                       Loads::idle("idle")}),
        {{"job-a", {20, 630}}, {"job-b", {20, 630}}, {"idle", {20, 630}}});
  };
  // Two polls are over 1 % of the idle one's bill.
  cases.push_back({"Three pods share a GPU: two work in turn, and one never does",
                   [=](Loads& loads) {
                     return shared(loads, 300, {Amd{}, Intel{}, Nvidia{}});
                   },
                   within(0.02)});
  cases.push_back({"Three pods share a GPU, and two work partly at once, on amdgpu and i915",
                   [=](Loads& loads) {
                     return shared(loads, 100, {Amd{}, Intel{}});
                   },
                   within(0.01)});
  // Each of the driver's samples names only one of them.
  cases.push_back({"Three pods share a GPU, and two work partly at once, under NVML",
                   [=](Loads& loads) { return shared(loads, 100, {Nvidia{}}); }, within(0.03)});
}

// Each starts 0.2 s before it works, as a program does that must load and open the GPU.
Scenes commands(Programs programs, const Programs& others,
                std::initializer_list<std::variant<Amd, Intel, Nvidia>> gpus) {
  const Span span{programs.front().life.from, programs.back().life.to};
  for (Program& one : programs) one.is_of_command = true;
  programs.insert(programs.end(), others.begin(), others.end());
  Scenes scenes = on_each(gpus, programs);
  for (Scene& scene : scenes) scene.command = span;
  return scenes;
}

void add_commands(std::vector<Case>& cases) {
  const auto job = [](double start, double busy) {
    Program program = Loads::one_job("job", start, 0.2, busy);
    program.opens_at -= 0.1;
    return program;
  };
  const auto within = [](double margin) {
    return std::vector{of_jobs(busy_time, 1 - margin, 1 + margin),
                       of_jobs(energy, 1 - margin, 1 + margin)};
  };
  const auto anywhere = [](const Programs& programs, const Programs& others) {
    return commands(programs, others,
                    {Amd{}, Amd{Sleep::suspends}, Intel{}, Intel{.has_pmu = false},
                     Intel{.is_xe = true}, Nvidia{}, Nvidia{ProcessMean::since_cursor}});
  };
  for (const auto& [busy, margin] : {std::pair{10.0, 0.02}, {1.0, 0.1}}) {
    cases.push_back(
        {fmt::format("`run`: a job of {} s beside an idle process, on each kind of GPU", busy),
         [=, busy = busy](Loads& loads) {
           return anywhere({job(loads.between(15, 16), busy)}, {Loads::idle("idle")});
         },
         within(margin)});
  }
  cases.push_back({"`run`: ten children of 1 s in turn",
                   [=](Loads& loads) {
                     Programs children{job(loads.between(15, 16), 1)};
                     while (children.size() < 10)
                       children.push_back(job(children.back().life.to + loads.between(0, 0.3), 1));
                     return anywhere(children, {});
                   },
                   within(0.06)});
  cases.push_back(
      {"`run`: a job of 10 s, with a neighbour at work for 3 s of it, on amdgpu and i915",
       [=](Loads& loads) {
         return commands({job(loads.between(15, 16), 10)},
                         {Loads::one_job("other", 5, loads.between(13, 15), 3)}, {Amd{}, Intel{}});
       },
       within(0.02)});
  cases.push_back({"`run`: the same under NVML",
                   [=](Loads& loads) {
                     return commands({job(loads.between(15, 16), 10)},
                                     {Loads::one_job("other", 5, loads.between(13, 15), 3)},
                                     {Nvidia{}});
                   },
                   within(0.1)});
}

void add_mixes(std::vector<Case>& cases) {
  const auto add = [&](const std::string& where, const std::function<Scenes(const Programs&)>& on,
                       double least_of_gpu, double most_wrong) {
    cases.push_back(
        {"Random mixes of two to four pods, " + where,
         [=](Loads& loads) { return on(loads.mix()); },
         {of_gpu(busy_time, least_of_gpu, 1.05), of_gpu(energy, 0.95, 1.05),
          misplaced(busy_time, true, most_wrong), misplaced(busy_time, false, 2 * most_wrong),
          misplaced(energy, true, most_wrong), misplaced(energy, false, 2 * most_wrong)}});
  };
  add(
      "on amdgpu and i915",
      [](const Programs& programs) {
        return on_each({Amd{}, Amd{Sleep::suspends}, Intel{}}, programs);
      },
      0.9, 0.1);
  add(
      "on Intel with clients' counters alone",
      [](const Programs& programs) {
        return on_each({Intel{.has_pmu = false}, Intel{true, true, Sleep::suspends}}, programs);
      },
      0.8, 0.1);
  add("under each NVML model", on_each_nvml, 0.98, 0.1);
}

}  // namespace

std::vector<Case> all_cases() {
  std::vector<Case> cases;
  for (const auto add : {add_sampling, add_short_processes, add_uncounted, add_groups, add_holders,
                         add_mixes, add_commands})
    add(cases);
  return cases;
}

}  // namespace gputally::simulator
