/* What libxcrypt's crypt-bcrypt.c needs of a configured libxcrypt, on a little-endian machine. */
#define _CRYPT_PORT_H 1
#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define ALG_SPECIFIC_SIZE 8192
#define ARG_UNUSED(argument) argument
#define CRYPT_OUTPUT_SIZE 384
#define INCLUDE_bcrypt 1
#define XCRYPT_USE_BIGENDIAN 0
