/* Finds another access token after a stored one is refused. */

#include "client/config/config_file.h"
#include "client/config/credentials.h"
#include "client/os/report.h"
#include "core/base/file.h"

/* Returns 1 if only a refresh can give another token. */
static int take_stored(const char *folder, const char *address, struct esc_arena *arena,
		       struct esc_login_account *ret, struct esc_str *token) {
	if (esc_account_read(folder, address, arena, ret, &(struct esc_err){ 0 }) < 0)
		return 0;
	if (!ret->tokens.access.len || esc_str_eq(ret->tokens.access, *token))
		return ret->tokens.refresh.len > 0;
	*token = ret->tokens.access;
	return 0;
}

static int refresh(struct esc_login_account *account, const struct esc_endpoint *endpoint,
		   struct esc_arena *arena, struct esc_str *token, struct esc_err *err) {
	int rc = esc_rest_refresh(endpoint, arena, &account->tokens, err);
	if (rc == 0)
		rc = esc_token_clean(&account->tokens.access, "the reply", err);
	if (rc == ESC_OUTAGE)
		return rc;
	if (rc != 0)
		return esc_fail(err, -EKEYREJECTED, "the login has ended; run `escfs login %s`",
				endpoint->address);
	*token = account->tokens.access;
	struct esc_err cause = { 0 };
	if (esc_account_update(account, endpoint->address, &cause) < 0)
		esc_report_warning("the refreshed token could not be stored: %s", cause.msg);
	return 0;
}

static int find(const void *folder, const struct esc_endpoint *endpoint, struct esc_arena *arena,
		struct esc_str *token, struct esc_err *err) {
	struct esc_login_account account;
	if (!take_stored(folder, endpoint->address, arena, &account, token))
		return 0;
	/* A refresh token may be good for one use, so processes and threads take turns. */
	const char *directory =
		esc_arena_printf(arena, "%.*s", (int)(strrchr(account.path, '/') - account.path),
				 account.path)
			.ptr;
	ESC_FD(lock) = esc_config_lock(directory, err);
	if (lock < 0)
		return lock;
	return take_stored(folder, endpoint->address, arena, &account, token)
		       ? refresh(&account, endpoint, arena, token, err)
		       : 0;
}

struct esc_renewal *esc_renewal_from_files(const char *folder, struct esc_arena *arena) {
	return esc_renewal_new(arena, find, folder);
}
