/* This host's users and groups, through NSS. Names are returned by value. Any thread may call, but
 * a lookup may block on the network. */
#pragma once

#include <sys/types.h>

#include "core/base/arena.h"
#include "core/base/err.h"

struct esc_user_name {
	char text[256];
};

/* The login name or, for a user who has none, the number. */
struct esc_user_name esc_user_name(uid_t uid);
/* For a message: the login name, or "user 1234". */
struct esc_user_name esc_user_phrase(uid_t uid);

struct esc_gids {
	gid_t *items;
	size_t count;
};

bool esc_gids_have(struct esc_gids gids, gid_t gid);
/* Adds the group unless it is there already. */
void esc_gids_add(struct esc_gids *gids, gid_t gid, struct esc_arena *arena);

enum esc_account_kind {
	ESC_USER,
	ESC_GROUP
};

struct esc_account {
	uint32_t id;
	struct esc_user_name name;
	gid_t group; /* a user's primary group */
};

/* These ask the user database. They return 1, 0 if it has no such account with a printable name,
 * or -errno if it cannot say. */
int esc_account_by_id(enum esc_account_kind kind, uint32_t id, struct esc_account *ret);
int esc_account_by_name(enum esc_account_kind kind, struct esc_str text, struct esc_account *ret);

/* Looks up by name or, with NULL, by number. It gives -ENOENT if a source of the database is
 * missing, which the two functions above take for "no such account". */
int esc_account_query(enum esc_account_kind kind, const char *name, uint32_t id,
		      struct esc_account *ret);
/* /etc/passwd or /etc/group. */
const char *esc_account_file(enum esc_account_kind kind);
/* -errno if that file cannot be read. NSS reports only what its last source said, so its "not
 * found" can hide such a failure. */
int esc_account_check_file(enum esc_account_kind kind);

/* An account's name or, if it has none, its number: what means the same on another host. */
struct esc_user_name esc_account_export(enum esc_account_kind kind, uint32_t id);
/* The inverse of esc_account_export(). A name that this host does not know gets an unmapped id. */
uint32_t esc_account_import(enum esc_account_kind kind, struct esc_str text);

/* Reads a number, which needs no account, or a name. Otherwise -ENOENT. */
int esc_account_find(enum esc_account_kind kind, struct esc_str text, uint32_t *ret,
		     struct esc_err *err);

/* unmapped_id.c: ids for the users and groups that other hosts name, and this host lacks. */

/* An id that no account has, and that stands for the name for as long as the process lives. It is
 * the same in every process, unless two names collide. */
uint32_t esc_unmapped_id(struct esc_str name);
/* The name behind an unmapped id, which lasts for ever. NULL for any other id. */
const char *esc_unmapped_id_name(uint32_t id);
/* Whether this is the one id that all names get once the table is full. */
bool esc_unmapped_id_is_lost(uint32_t id);
/* Whether the name is new and the table is half full. The other half is kept for names from a
 * store, so a name from a request must then be refused. */
bool esc_unmapped_id_is_over_quota(struct esc_str name);
