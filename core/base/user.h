#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "core/base/err.h"

struct esc_user_name {
	char text[256];
};

/* The login name or, for a user who has none, the number. */
struct esc_user_name esc_user_name(uid_t uid);
/* Whether the system's user database puts the user in the group. */
bool esc_user_is_listed(uid_t uid, gid_t gid);

enum esc_account_kind {
	ESC_USER,
	ESC_GROUP
};

/* Reads a number, which needs no account, or a name. Otherwise -ENOENT. */
int esc_account_find(enum esc_account_kind kind, struct esc_str text, uint32_t *ret,
		     struct esc_err *err);
