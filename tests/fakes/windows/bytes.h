// The fakes of gdi32.dll, pdh.dll and atiadlxx.dll answer from the script of ../nvml/script.h. They
// go by byte offsets, and share no structure with the collector.
#pragma once

#include <cstring>

#include "tests/fakes/nvml/script.h"

namespace fake {

template <class Value>
Value load(const void* bytes, std::size_t offset) {
  Value value{};
  std::memcpy(&value, static_cast<const char*>(bytes) + offset,
              sizeof(Value));  // NOLINT(bugprone-sizeof-expression)
  return value;
}

template <class Value>
void store(void* bytes, std::size_t offset, Value value) {
  std::memcpy(static_cast<char*>(bytes) + offset, &value,
              sizeof(Value));  // NOLINT(bugprone-sizeof-expression)
}

// The answer lists "offset width value" for each field. Returns 0, or the script's error.
inline int fill(const Answer& answer, void* bytes) {
  if (answer.status != Status::success) return -static_cast<int>(answer.status);
  for (std::size_t i = 0; i + 2 < answer.numbers.size(); i += 3)
    std::memcpy(static_cast<char*>(bytes) + answer.numbers[i], &answer.numbers[i + 2],
                answer.numbers[i + 1]);
  return 0;
}

}  // namespace fake
