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

struct esc_account {
	uint32_t id;
	struct esc_user_name name;
};

/* These ask the user database. They return 1, 0 if it has no such account with a printable name,
 * or -errno if it cannot say. */
int esc_account_by_id(enum esc_account_kind kind, uint32_t id, struct esc_account *ret);
int esc_account_by_name(enum esc_account_kind kind, struct esc_str text, struct esc_account *ret);

/* An account's name or, if it has none, its number: what means the same on another host. */
struct esc_user_name esc_account_export(enum esc_account_kind kind, uint32_t id);
/* The way back. A name that this host does not know gets a number that no account has, and that
 * stands for the name for as long as the process lives. */
uint32_t esc_account_import(enum esc_account_kind kind, struct esc_str text);

/* Reads a number, which needs no account, or a name. Otherwise -ENOENT. */
int esc_account_find(enum esc_account_kind kind, struct esc_str text, uint32_t *ret,
		     struct esc_err *err);
