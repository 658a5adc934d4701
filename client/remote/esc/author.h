/* The users named in a service's replies. They get unmapped ids, since none is this host's user of
 * the same login. Any thread may call these. */
#pragma once

#include <sys/types.h>

#include "core/lang/value/value.h"

/* Returns an unmapped id for the login at the path `login`, and remembers the full name at `name`.
 */
uid_t esc_author_read(const struct esc_value *object, const char *login, const char *name);
/* NULL if no service gave one. The name is never freed. */
const char *esc_author_name(uid_t uid);
