#pragma once

#include <sys/types.h>

struct esc_user_name {
	char text[256];
};

/* The login name or, for a user who has none, the number. */
struct esc_user_name esc_user_name(uid_t uid);
