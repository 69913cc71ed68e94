// Xcode's GTShaderProfiler for one GPU. A trace is a word: "crash", "hang", "bad", or anything else
// for one of two kicks, one ESL clique and seven work cliques.

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <thread>

namespace {

using U64 = std::uint64_t;
std::array<char, 2> gpus;  // the wrong one, and the right one

bool copy(std::initializer_list<U64> values, U64* out, std::size_t first, std::size_t count) {
  if (first + count > values.size()) return false;
  std::copy_n(values.begin() + first, count, out);
  return true;
}

}  // namespace

// NOLINTBEGIN(readability-named-parameter): most are of no interest
extern "C" {
bool agxps_initialize(void** a, std::size_t b, void** c, std::size_t d) {
  return a == nullptr && c == nullptr && b + d == 0;
}
bool agxps_aps_gpu_is_supported(std::uint32_t, std::uint32_t variant, std::uint32_t) {
  return variant >= 2;
}
void* agxps_gpu_create(std::uint32_t generation, std::uint32_t variant, std::uint32_t revision,
                       bool) {
  return &gpus.at(generation == 16 && variant == 3 && revision == 1 ? 1 : 0);
}
void* agxps_aps_parser_create(const char* descriptor) {
  std::array<U64, 13> words{};
  std::memcpy(words.data(), descriptor, sizeof words);
  void* gpu = nullptr;
  std::memcpy(&gpu, descriptor, sizeof gpu);
  return words[1] == 0x40000000100 && words[3] == 0x1000 && words[6] == ~U64{0} && words[11] == 50
             ? gpu
             : nullptr;
}
void* agxps_aps_parser_parse(void* parser, const char* bytes, std::size_t size, std::uint32_t,
                             std::uint32_t* error) {
  const std::string_view trace(bytes, size);
  if (trace == "crash") std::raise(SIGKILL);
  if (trace == "hang") std::this_thread::sleep_for(std::chrono::seconds(100));
  if (trace == "bad") *error = 5;
  if (parser != &gpus[1]) *error = 2;
  return parser;
}
U64 agxps_aps_profile_data_get_kicks_num(void*) { return 2; }
U64 agxps_aps_profile_data_get_esl_cliques_num(void*) { return 1; }
U64 agxps_aps_profile_data_get_work_cliques_num(void*) { return 7; }
bool agxps_aps_profile_data_get_kick_start(void*, U64* out, std::size_t first, std::size_t count) {
  return copy({9ULL << 32U, 1}, out, first, count);
}
bool agxps_aps_profile_data_get_kick_end(void*, U64* out, std::size_t first, std::size_t count) {
  return copy({77ULL << 32U | 1U, 2}, out, first, count);
}
bool agxps_aps_profile_data_get_esl_clique_start(void*, U64* out, std::size_t first,
                                                 std::size_t count) {
  return copy({0}, out, first, count);
}
bool agxps_aps_profile_data_get_esl_clique_end(void*, U64* out, std::size_t first,
                                               std::size_t count) {
  return copy({1}, out, first, count);
}
bool agxps_aps_profile_data_get_system_timestamps(void*, U64* out, std::size_t first,
                                                  std::size_t count) {
  return copy({1000, 25'000, 73'000}, out, first, count);
}
double agxps_aps_system_timestamp_to_nanoseconds(U64 ticks) {
  return static_cast<double>(ticks) * 1000 / 24;
}
}
// NOLINTEND(readability-named-parameter)
