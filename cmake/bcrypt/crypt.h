// libxcrypt's crypt_rn, for "$2b$" hashes alone.
#pragma once

#include <cstddef>
#include <cstdint>

extern "C" void crypt_bcrypt_rn(const char* password, std::size_t password_size, const char* hash,
                                std::size_t hash_size, char* output, std::size_t output_size,
                                void* scratch, std::size_t scratch_size);

struct crypt_data {
  char output[384];
  alignas(std::max_align_t) char scratch[8192];
};

inline char* crypt_rn(const char* password, const char* hash, crypt_data* data, int /*size*/) {
  data->output[0] = '\0';
  crypt_bcrypt_rn(password, 0, hash, 0, data->output, sizeof data->output, data->scratch,
                  sizeof data->scratch);
  return data->output[0] == '$' ? data->output : nullptr;
}
