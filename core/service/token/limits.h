/* The form of a token's text, and the limits on tokens. */
#pragma once

#include "core/base/clock.h"

#define ESC_TOKEN_PREFIX "escfs_"
#define ESC_TOKEN_DAY (86400 * ESC_SECOND)
#define ESC_TOKEN_TERM_DEFAULT (30 * ESC_TOKEN_DAY)
#define ESC_TOKEN_TERM_MAX (3650 * ESC_TOKEN_DAY)

enum {
	ESC_TOKEN_BYTES = sizeof(ESC_TOKEN_PREFIX) - 1 + 64,
	ESC_TOKEN_NAME_BYTES_MAX = 64,
	ESC_TOKENS_PER_USER_MAX = 100,
	ESC_TOKEN_GENERATIONS_MAX = 4, /* of tokens made with tokens */
};
