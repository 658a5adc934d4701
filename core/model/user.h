/* This host's users and groups. */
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
/* Unless it is there. */
void esc_gids_add(struct esc_gids *gids, gid_t gid, struct esc_arena *arena);

enum esc_account_kind {
	ESC_USER,
	ESC_GROUP
};

struct esc_account {
	uint32_t id;
	struct esc_user_name name;
	gid_t group; /* a user's own */
};

/* These ask the user database. They return 1, 0 if it has no such account with a printable name,
 * or -errno if it cannot say. */
int esc_account_by_id(enum esc_account_kind kind, uint32_t id, struct esc_account *ret);
int esc_account_by_name(enum esc_account_kind kind, struct esc_str text, struct esc_account *ret);

/* The same by name or, with NULL, by number. It gives -ENOENT if a source of the database is
 * missing, which those two take for an answer. */
int esc_account_ask(enum esc_account_kind kind, const char *name, uint32_t id,
		    struct esc_account *ret);
/* /etc/passwd or /etc/group. */
const char *esc_account_file(enum esc_account_kind kind);
/* -errno if that cannot be read. NSS reports only what its last source said, so its "not found" can
 * hide this. */
int esc_account_check_file(enum esc_account_kind kind);

/* An account's name or, if it has none, its number: what means the same on another host. */
struct esc_user_name esc_account_export(enum esc_account_kind kind, uint32_t id);
/* The way back. A name that this host does not know gets a number that no account has, and that
 * stands for the name for as long as the process lives. */
uint32_t esc_account_import(enum esc_account_kind kind, struct esc_str text);

/* Reads a number, which needs no account, or a name. Otherwise -ENOENT. */
int esc_account_find(enum esc_account_kind kind, struct esc_str text, uint32_t *ret,
		     struct esc_err *err);
