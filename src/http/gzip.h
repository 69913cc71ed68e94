// gzip at the fastest level, with one compressor for all threads. Any thread.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <string_view>

struct libdeflate_compressor;

namespace gputally {

class Gzip {
 public:
  Gzip();

  std::string compress(std::string_view text);

 private:
  std::mutex mutex_;
  std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor_;
};

}  // namespace gputally
