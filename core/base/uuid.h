/* UUIDs as text. Results live in the caller's arena. The functions are thread-safe. */
#pragma once

#include "core/base/arena.h"
#include "core/base/err.h"

struct esc_str esc_uuid_of(const unsigned char bytes[16], struct esc_arena *arena);
/* A random UUID, of version 4. */
int esc_uuid_random(struct esc_arena *arena, const char **ret, struct esc_err *err);
