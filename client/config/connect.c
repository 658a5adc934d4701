#include "client/config/connect.h"

#include "client/config/credentials.h"
#include "client/remote/esc/conn.h"
#include "client/remote/esc/user.h"
#include "client/remote/rpc/conn.h"
#include "core/api/server_request.h"

static int find_token(const struct esc_settings *settings, struct esc_arena *arena,
		      struct esc_endpoint *endpoint, struct esc_err *err) {
	int rc = esc_token_from_variable(&endpoint->token, err);
	if (rc < 0 || endpoint->token.len)
		return rc;
	struct esc_account account;
	rc = esc_account_read(settings->folder, endpoint->address, arena, &account, err);
	endpoint->token = account.tokens.access;
	endpoint->renewal = esc_renewal_from_files(settings->folder, arena);
	if (rc < 0 || esc_account_has_token(&account))
		return rc;
	return esc_fail(err, -EKEYREJECTED,
			"there is no access token for %s; run `escfs login %s`, or "
			"set " ESC_TOKEN_VARIABLE,
			endpoint->address, endpoint->address);
}

/* A socket gets a token only if it refuses the user, as it does one in a container. */
static int fetch_user(struct esc_endpoint *endpoint, struct esc_arena *arena,
		      struct esc_rest_user *ret, struct esc_err *err) {
	int rc = esc_rest_user(endpoint, arena, ret, err);
	if (rc != -EKEYREJECTED || !esc_endpoint_is_socket(endpoint->address) ||
	    esc_token_from_variable(&endpoint->token, &(struct esc_err){ 0 }) < 0 ||
	    !endpoint->token.len)
		return rc;
	esc_err_clear(err);
	return esc_rest_user(endpoint, arena, ret, err);
}

int esc_connect(const struct esc_settings *settings, struct esc_arena *arena, struct esc_conn **ret,
		struct esc_err *err) {
	struct esc_endpoint *endpoint = ESC_NEW(arena, struct esc_endpoint, 1);
	if (!endpoint)
		return esc_fail_memory(err);
	*endpoint = (struct esc_endpoint){ .network = &settings->providers->network,
					   .address = settings->store };
	struct esc_rest_user user;
	int rc = esc_endpoint_check(endpoint->address, err);
	if (rc == 0 && !esc_endpoint_is_socket(endpoint->address))
		rc = find_token(settings, arena, endpoint, err);
	if (rc == 0)
		rc = fetch_user(endpoint, arena, &user, err);
	if (rc != 0)
		return rc;

	struct esc_str protocol = esc_http_reply_header(&user.reply, ESC_PROTOCOL_HEADER);
	endpoint->is_escfs = protocol.len;
	const char *chosen =
		esc_credentials_default_org(settings->folder, endpoint->address, arena);
	const char *org = chosen ? chosen : user.login;
	if (!chosen && !endpoint->is_escfs)
		rc = esc_rest_default_org(endpoint, arena, &org, err);
	if (rc < 0)
		return rc;
	*ret = endpoint->is_escfs ? esc_server_conn_new(endpoint, protocol, user.login, org)
				  : esc_rest_conn_new(endpoint, user.login, org);
	return *ret ? 0 : esc_fail_memory(err);
}
