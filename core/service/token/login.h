/* Who a token stands for. */
#pragma once

#include "core/service/service.h"

#define ESC_TOKEN_PREFIX "escfs_"
/* How long the user database is believed. */
#define ESC_ACCOUNTS_TTL (5 * ESC_SECOND)

enum {
	ESC_TOKEN_BYTES = sizeof(ESC_TOKEN_PREFIX) - 1 + 64
};

/* The content is a `struct esc_caller` with a bearer, and no process. -EKEYREJECTED, with no
 * message, for a token that is not in force. */
int esc_token_login(struct esc_service *service, struct esc_str text, struct esc_cached **ret,
		    struct esc_err *err);

/* The groups that the user database gives a user, its own first. None if it lacks the user. */
struct esc_gids {
	gid_t *items;
	size_t count;
} esc_listed_groups(uid_t uid, struct esc_arena *arena);

bool esc_gids_have(struct esc_gids gids, gid_t gid);
/* Unless it is there. */
void esc_gids_add(struct esc_gids *gids, gid_t gid, struct esc_arena *arena);
