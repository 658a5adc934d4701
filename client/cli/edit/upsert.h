/* An edit of an environment that may have to be made first. */
#pragma once

#include "client/cli/common/client.h"

struct esc_upsert {
	const struct esc_name *name;
	bool may_create;
	esc_editor *editor; /* for a new environment, it is given only an empty text and an arena */
	void *context;
};

/* Returns 1 if it made the environment. That is made with the edit in it, so that a refusal leaves
 * nothing behind. */
int esc_upsert(const struct esc_client *client, struct esc_cli *cli, struct esc_upsert upsert,
	       struct esc_err *err);
