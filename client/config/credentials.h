/* Access tokens and default orgs, by the address of their service, from escfs's own
 * credentials.json and from Pulumi's files. `folder` is the configuration's. Results live in the
 * arena. Hold esc_config_lock() around a change. */
#pragma once

#include "client/remote/endpoint.h"
#include "client/remote/esc/user.h"

#define ESC_TOKEN_VARIABLE "PULUMI_ACCESS_TOKEN"

/* Trims a token, and refuses what cannot be one. `origin` says where it is from. */
int esc_token_clean(struct esc_str *token, const char *origin, struct esc_err *err);
/* Reads ESC_TOKEN_VARIABLE. The token is empty if that is not set. */
int esc_token_from_variable(struct esc_str *ret, struct esc_err *err);

struct esc_login_account {
	struct esc_token_pair tokens; /* both are empty if no file has the address */
	const char *path;             /* of the file that has them */
	bool is_pulumis;
};

static inline bool esc_account_has_token(const struct esc_login_account *account) {
	return account->tokens.access.len || account->tokens.refresh.len;
}

/* With no folder, only Pulumi's file is read. Here and below, -ENOKEY says that pulumi has
 * encrypted that file. Its key is in a keyring or a TPM, to keep it from other programs. */
int esc_account_read(const char *folder, const char *address, struct esc_arena *arena,
		     struct esc_login_account *ret, struct esc_err *err);
/* Puts refreshed tokens in the file that the account came from. */
int esc_account_update(const struct esc_login_account *account, const char *address,
		       struct esc_err *err);

/* NULL if none was chosen, or if it cannot be read. */
const char *esc_credentials_default_org(const char *folder, const char *address,
					struct esc_arena *arena);
/* The address that `esc` or, if `of_pulumi` or it has none, `pulumi` is logged in to; or NULL. */
int esc_credentials_current(bool of_pulumi, struct esc_arena *arena, const char **ret,
			    struct esc_err *err);

struct esc_login {
	const char *address, *user;
	struct esc_token_pair tokens; /* empty to rely on Pulumi's file */
	const char *default_org;      /* NULL keeps the stored one */
	const char *replaced;         /* the `store` that config.yaml has now, or NULL */
};

int esc_credentials_add(const char *folder, const struct esc_login *login, struct esc_err *err);
/* The `store` that config.yaml had before it named a service that was logged in to, or NULL. */
int esc_credentials_replaced(const char *folder, struct esc_arena *arena, const char **ret,
			     struct esc_err *err);
/* Removes the address's tokens, from Pulumi's file too; with no address, those of every service.
 * Returns 1 if there were any. An encrypted file of Pulumi's sets the flag, and is no failure. */
int esc_credentials_remove(const char *folder, const char *address, bool *ret_is_encrypted,
			   struct esc_err *err);

/* The renewal for an endpoint whose token came from these files. It takes a token that was stored
 * since, or else uses the refresh token and stores the result. `folder` may be NULL. */
struct esc_renewal *esc_renewal_from_files(const char *folder, struct esc_arena *arena);
