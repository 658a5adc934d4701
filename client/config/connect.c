#include "client/config/connect.h"

#include "client/config/credentials.h"
#include "client/config/token_refresh.h"
#include "client/remote/esc/desk.h"
#include "client/remote/esc/user.h"
#include "client/remote/rpc/desk.h"
#include "core/api/exchange.h"

static int find_token(const struct esc_settings *settings, struct esc_arena *arena,
		      struct esc_link *link, struct esc_err *err) {
	int rc = esc_token_from_variable(&link->token, err);
	if (rc < 0 || link->token.len)
		return rc;
	struct esc_account account;
	rc = esc_account_read(settings->folder, link->address, arena, &account, err);
	link->token = account.tokens.access;
	link->renewal = esc_renewal_from_files(settings->folder, arena);
	if (rc < 0 || esc_account_has_token(&account))
		return rc;
	return esc_fail(err, -EKEYREJECTED,
			"there is no access token for %s; run `escfs login %s`, or "
			"set " ESC_TOKEN_VARIABLE,
			link->address, link->address);
}

/* A socket gets a token only if it refuses the user, as it does one in a container. */
static int greet(struct esc_link *link, struct esc_arena *arena, struct esc_rest_user *ret,
		 struct esc_err *err) {
	int rc = esc_rest_user(link, arena, ret, err);
	if (rc != -EKEYREJECTED || !esc_link_is_socket(link->address) ||
	    esc_token_from_variable(&link->token, &(struct esc_err){ 0 }) < 0 || !link->token.len)
		return rc;
	esc_err_clear(err);
	return esc_rest_user(link, arena, ret, err);
}

int esc_connect(const struct esc_settings *settings, struct esc_arena *arena, struct esc_desk **ret,
		struct esc_err *err) {
	struct esc_link *link = ESC_NEW(arena, struct esc_link, 1);
	if (!link)
		return esc_fail_memory(err);
	*link = (struct esc_link){ .network = &settings->providers->network,
				   .address = settings->store };
	struct esc_rest_user user;
	int rc = esc_link_check(link->address, err);
	if (rc == 0 && !esc_link_is_socket(link->address))
		rc = find_token(settings, arena, link, err);
	if (rc == 0)
		rc = greet(link, arena, &user, err);
	if (rc != 0)
		return rc;

	/* An escfs with another version of the protocol still has the standard API. */
	bool is_native = esc_str_is(esc_http_reply_header(&user.reply, ESC_PROTOCOL_HEADER),
				    ESC_PROTOCOL_VERSION);
	const char *chosen = esc_credentials_default_org(settings->folder, link->address, arena);
	const char *org = chosen ? chosen : user.login;
	if (!chosen && !is_native)
		rc = esc_rest_default_org(link, arena, &org, err);
	if (rc < 0)
		return rc;
	*ret = (is_native ? esc_native_desk_new : esc_rest_desk_new)(link, user.login, org);
	return *ret ? 0 : esc_fail_memory(err);
}
