#include "http/gzip.h"

#include <cstdint>
#include <memory>
#include <stdexcept>

#include <isa-l/igzip_lib.h>

namespace gputally {

std::string gzip(std::string_view text) {
  // Both are left uninitialised, so that only what gets written is ever touched.
  const std::size_t room = text.size() + text.size() / 1000 + 64;  // enough to store it as it is
  const std::unique_ptr<char[]> packed(new char[room]);  // NOLINT(modernize-avoid-c-arrays)
  const std::unique_ptr<isal_zstream> stream(new isal_zstream);
  isal_deflate_init(stream.get());  // the "stateless" one leaves the window's size unset
  stream->level = 1;
  stream->gzip_flag = IGZIP_GZIP;
  stream->next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(text.data()));
  stream->avail_in = static_cast<std::uint32_t>(text.size());
  stream->next_out = reinterpret_cast<std::uint8_t*>(packed.get());
  stream->avail_out = static_cast<std::uint32_t>(room);
  if (room > UINT32_MAX || isal_deflate_stateless(stream.get()) != COMP_OK)
    throw std::runtime_error("cannot compress the page");
  return {packed.get(), stream->total_out};
}

}  // namespace gputally
