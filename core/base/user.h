#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct esc_user_name {
	char text[256];
};

/* The login name or, for a user who has none, the number. */
struct esc_user_name esc_user_name(uid_t uid);
/* Whether the system's user database puts the user in the group. */
bool esc_user_is_listed(uid_t uid, gid_t gid);
