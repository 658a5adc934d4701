/* Access tokens and default orgs, by the address of their service: in escfs's own credentials.json,
 * and in Pulumi's files. `folder` is that of the configuration. Results live in the arena. */
#pragma once

#include "core/base/arena.h"
#include "core/base/err.h"

#define ESC_TOKEN_VARIABLE "PULUMI_ACCESS_TOKEN"

/* Trims a token, and refuses what cannot be one. `origin` says where it is from. */
int esc_token_clean(struct esc_str *token, const char *origin, struct esc_err *err);
/* These two give an empty token if there is none. With no folder, only Pulumi's file is read. */
int esc_token_from_variable(struct esc_str *ret, struct esc_err *err);
int esc_token_from_files(const char *folder, const char *address, struct esc_arena *arena,
			 struct esc_str *ret, struct esc_err *err);

/* NULL if none was chosen, or if it cannot be read. */
const char *esc_credentials_default_org(const char *folder, const char *address,
					struct esc_arena *arena);
/* The address that `esc` or, if `of_pulumi` or it has none, `pulumi` is logged in to; or NULL. */
int esc_credentials_current(bool of_pulumi, struct esc_arena *arena, const char **ret,
			    struct esc_err *err);

struct esc_login {
	const char *address, *user;
	struct esc_str token;    /* empty to rely on Pulumi's file */
	const char *default_org; /* NULL keeps the stored one */
	const char *replaced;    /* the `store` that config.yaml has now, or NULL */
};

int esc_credentials_add(const char *folder, const struct esc_login *login, struct esc_err *err);
/* The `store` that config.yaml had before it named a service that was logged in to, or NULL. */
int esc_credentials_replaced(const char *folder, struct esc_arena *arena, const char **ret,
			     struct esc_err *err);
/* From Pulumi's file too; with no address, for every service. Returns 1 if there were any. */
int esc_credentials_remove(const char *folder, const char *address, struct esc_err *err);
