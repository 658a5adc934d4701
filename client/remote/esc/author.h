/* The people whom a service names. None of them is this host's user of the same login. */
#pragma once

#include <sys/types.h>

#include "core/lang/value/value.h"

/* A stranger's number for the login at one path of a reply. It remembers the full name at the
 * other. */
uid_t esc_author_read(const struct esc_value *object, const char *login, const char *name);
/* NULL if no service gave one. The name lasts for ever. */
const char *esc_author_name(uid_t uid);
