#include "http/gzip.h"

#include <libdeflate.h>

namespace gputally {

Gzip::Gzip() : compressor_(libdeflate_alloc_compressor(1), libdeflate_free_compressor) {
  if (!compressor_) throw std::bad_alloc();
}

std::string Gzip::compress(std::string_view text) {
  const std::lock_guard lock(mutex_);
  const std::size_t bound = libdeflate_gzip_compress_bound(compressor_.get(), text.size());
  // Left uninitialised, so that only the tenth that gets written is ever touched.
  const std::unique_ptr<char[]> buffer(new char[bound]);  // NOLINT(modernize-avoid-c-arrays)
  return {buffer.get(), libdeflate_gzip_compress(compressor_.get(), text.data(), text.size(),
                                                 buffer.get(), bound)};
}

}  // namespace gputally
