/* escfs login. */
#include <unistd.h>

#include "client/cli/common/client.h"
#include "client/cli/login/address.h"
#include "client/config/config_file.h"
#include "client/config/credentials.h"
#include "client/os/report.h"
#include "client/remote/esc/user.h"
#include "core/base/file.h"
#include "core/base/limits.h"

#define FILE_SCHEME "file://"

static const struct esc_flag_spec org_flag = { .name = "default-org",
					       .value = "ORG",
					       .help = "the org of short references" };
static const struct esc_flag_spec shared_flag = {
	.name = "shared", .help = "use the account that pulumi is logged in to"
};
static const struct esc_flag_spec insecure_flag = { .name = "insecure" };
static const struct esc_flag_spec oidc_flag = {
	.name = "oidc-token",
	.value = FILE_SCHEME "FILE",
	.help = "exchange this OIDC token for an access token"
};
static const struct esc_flag_spec oidc_org_flag = { .name = "oidc-org",
						    .value = "ORG",
						    .help = "the org that trusts its issuer" };
static const struct esc_flag_spec team_flag = { .name = "oidc-team",
						.value = "TEAM",
						.help = "ask for a team's token" };
static const struct esc_flag_spec user_flag = { .name = "oidc-user",
						.value = "USER",
						.help = "ask for a user's token" };
static const struct esc_flag_spec expiration_flag = { .name = "oidc-expiration",
						      .value = "DURATION",
						      .help = "how long the access token lasts" };

struct attempt {
	struct esc_cli *cli;
	struct esc_settings settings;
	struct esc_endpoint endpoint;
	struct esc_rest_token_exchange exchange; /* its org is NULL without OIDC */
	struct esc_rest_user user;
	struct esc_str refresh_token;
	bool is_pulumis; /* the token stays in Pulumi's file, and so follows its renewals */
};

static int read_oidc(struct esc_cli *cli, struct esc_rest_token_exchange *ret,
		     struct esc_err *err) {
	const char *source = esc_cli_value(cli, &oidc_flag, NULL);
	const char *expiration = esc_cli_value(cli, &expiration_flag, NULL);
	*ret = (struct esc_rest_token_exchange){ .org = esc_cli_value(cli, &oidc_org_flag, NULL),
						 .team = esc_cli_value(cli, &team_flag, NULL),
						 .user = esc_cli_value(cli, &user_flag, NULL) };
	if (!source && !expiration && !ret->org && !ret->team && !ret->user)
		return 0;
	if (!source || !ret->org || (ret->team && ret->user) || esc_cli_switch(cli, &shared_flag))
		return esc_fail(err, ESC_USAGE,
				"an exchange takes --oidc-token and --oidc-org, at most one of "
				"--oidc-team and --oidc-user, and no --shared");
	if (!esc_str_starts(esc_str_of(source), FILE_SCHEME))
		return esc_fail(
			err, ESC_USAGE,
			"other users can see a token in an argument; give --oidc-token " FILE_SCHEME
			"FILE, or " FILE_SCHEME "/dev/stdin");
	int64_t duration = 0;
	if (expiration && (!esc_duration_parse(esc_str_of(expiration), &duration) ||
			   duration < ESC_SECOND || duration / ESC_SECOND > INT32_MAX))
		return esc_fail(err, ESC_USAGE, "--oidc-expiration needs a duration, such as 1h");
	ret->seconds = (uint32_t)(duration / ESC_SECOND);
	const char *path = source + strlen(FILE_SCHEME);
	int rc = esc_credential_read(path, ESC_MIB, &cli->arena, &ret->token, err);
	if (rc < 0)
		return esc_fail(err, rc, "cannot read %s", ESC_QUOTE_TEXT(path));
	rc = esc_token_clean(&ret->token, ESC_QUOTE_TEXT(path), err);
	return rc < 0 || ret->token.len
		       ? rc
		       : esc_fail(err, -EINVAL, "%s is empty", ESC_QUOTE_TEXT(path));
}

static int find_address(struct attempt *attempt, const char **ret, struct esc_err *err) {
	struct esc_cli *cli = attempt->cli;
	int rc = esc_address_given(cli, ret, err);
	if (rc < 0 || !esc_cli_switch(cli, &shared_flag))
		return rc < 0 || *ret ? rc : esc_address_implied(cli, &attempt->settings, ret, err);
	if (*ret)
		return esc_fail(err, ESC_USAGE, "--shared takes no URL");
	rc = esc_credentials_current(true, &cli->arena, ret, err);
	return rc < 0 || *ret
		       ? rc
		       : esc_fail(err, -ENOENT, "pulumi is not logged in; run `pulumi login`");
}

static int try_token(struct attempt *attempt, struct esc_err *err) {
	return esc_rest_user(&attempt->endpoint, &attempt->cli->arena, &attempt->user, err);
}

/* Also returns -EKEYREJECTED if no token is stored. With no folder, it tries Pulumi's token. */
static int try_stored(struct attempt *attempt, const char *folder, struct esc_err *err) {
	struct esc_endpoint *endpoint = &attempt->endpoint;
	struct esc_arena *arena = &attempt->cli->arena;
	struct esc_login_account account, pulumis;
	int rc = esc_account_read(folder, endpoint->address, arena, &account, err);
	if (rc < 0)
		return rc;
	if (!esc_account_has_token(&account))
		return esc_fail(err, -EKEYREJECTED, "no token is stored for %s", endpoint->address);
	endpoint->token = account.tokens.access;
	endpoint->renewal = esc_renewal_from_files(folder, arena);
	rc = try_token(attempt, err);
	endpoint->renewal = NULL;
	if (rc == 0) /* they may have been refreshed */
		rc = esc_account_read(folder, endpoint->address, arena, &account, err);
	if (rc != 0)
		return rc;
	endpoint->token = account.tokens.access;
	attempt->refresh_token = account.tokens.refresh;
	attempt->is_pulumis =
		account.is_pulumis ||
		(esc_account_read(NULL, endpoint->address, arena, &pulumis,
				  &(struct esc_err){ 0 }) == 0 &&
		 endpoint->token.len && esc_str_eq(pulumis.tokens.access, endpoint->token));
	return 0;
}

static int exchange(struct attempt *attempt, struct esc_err *err) {
	struct esc_token_pair tokens;
	int rc = esc_rest_token_exchange(&attempt->endpoint, &attempt->exchange,
					 &attempt->cli->arena, &tokens, err);
	attempt->endpoint.token = tokens.access;
	attempt->refresh_token = tokens.refresh;
	return rc != 0 ? rc : esc_token_clean(&attempt->endpoint.token, "the reply", err);
}

static int try_typed(struct attempt *attempt, struct esc_err *err) {
	struct esc_endpoint *endpoint = &attempt->endpoint;
	struct esc_arena *arena = &attempt->cli->arena;
	if (isatty(STDIN_FILENO))
		(void)esc_fd_write(STDERR_FILENO,
				   esc_arena_printf(arena, "Enter an access token for %s.\n",
						    esc_address_label(endpoint->address)));
	endpoint->token = ESC_STR("");
	int rc = esc_read_secret(arena, &endpoint->token, err);
	if (rc == 0 &&
	    (rc = esc_credential_decode(arena, endpoint->token, &endpoint->token, err)) < 0)
		return esc_fail(err, rc, "cannot read the token in standard input");
	if (rc == 0)
		rc = esc_token_clean(&endpoint->token, "standard input", err);
	if (endpoint->token.len || (rc < 0 && rc != -EINVAL))
		return rc < 0 ? rc : try_token(attempt, err);
	esc_err_clear(err);
	return esc_fail(err, -EINVAL,
			"no access token was given; set " ESC_TOKEN_VARIABLE
			", or give one on standard input");
}

static int authenticate(struct attempt *attempt, struct esc_err *err) {
	struct esc_endpoint *endpoint = &attempt->endpoint;
	if (esc_cli_switch(attempt->cli, &shared_flag))
		return try_stored(attempt, NULL, err);
	int rc = attempt->exchange.org ? exchange(attempt, err)
				       : esc_token_from_variable(&endpoint->token, err);
	if (rc < 0 || endpoint->token.len)
		return rc < 0 ? rc : try_token(attempt, err);
	rc = try_stored(attempt, attempt->settings.folder, err);
	if (rc != -EKEYREJECTED && rc != -ENOKEY)
		return rc;
	esc_err_clear(err);
	return try_typed(attempt, err);
}

static void warn_of_stores(const struct attempt *attempt, const struct esc_config *config) {
	const struct esc_settings *settings = &attempt->settings;
	const char *address = attempt->endpoint.address;
	bool is_other = strcmp(settings->store, address) != 0;
	bool is_overridden = esc_variable(ESC_STORE_VARIABLE);
	const char *old = config->store;
	if (!old && is_other && !is_overridden &&
	    (settings->kind != ESC_STORE_DIRECTORY || access(settings->store, F_OK) == 0))
		old = settings->store;
	if (old && strcmp(old, address) != 0)
		esc_report_warning(
			"commands and new mounts now use %s in place of %s, which is left "
			"as it is; --store still reaches it",
			address, ESC_QUOTE_TEXT(old));
	if (is_overridden && is_other)
		esc_report_warning(ESC_STORE_VARIABLE " names another store; unset it to use %s",
				   address);
}

static int remember(const struct attempt *attempt, struct esc_err *err) {
	const char *folder = attempt->settings.folder;
	ESC_FD(lock) = esc_config_lock(folder, err);
	struct esc_config config;
	int rc = lock < 0 ? lock : esc_config_read(folder, &attempt->cli->arena, &config, err);
	if (rc != 0)
		return rc;
	struct esc_token_pair tokens = { 0 };
	if (!attempt->is_pulumis)
		tokens = (struct esc_token_pair){ attempt->endpoint.token, attempt->refresh_token };
	struct esc_login login = { .address = attempt->endpoint.address,
				   .user = attempt->user.login,
				   .tokens = tokens,
				   .default_org = esc_cli_value(attempt->cli, &org_flag, NULL),
				   .replaced = config.store };
	rc = esc_credentials_add(folder, &login, err);
	if (rc == 0)
		rc = esc_config_set_store(&config, login.address, err);
	if (rc == 0)
		warn_of_stores(attempt, &config);
	return rc;
}

/* The user's page, if the service has a console that is known. */
static void write_page(struct esc_buf *buf, const char *address, const char *user) {
	const char *domain = esc_variable("PULUMI_CONSOLE_DOMAIN");
	const char *host = strstr(address, "://") + strlen("://");
	bool is_api = esc_str_starts(esc_str_of(host), "api.");
	if (domain || is_api)
		esc_buf_printf(buf, " (%.*s%s%s/%s)", (int)(host - address), address,
			       domain ? domain : "app", domain ? "" : host + strlen("api"), user);
}

static int log_in(struct esc_cli *cli, struct esc_err *err) {
	if (esc_cli_switch(cli, &insecure_flag))
		return esc_fail(
			err, ESC_USAGE,
			"certificates are always verified; in place of --insecure, name the "
			"service's authority with ca_file in the network section of "
			"config.yaml");
	const char *org = esc_cli_value(cli, &org_flag, NULL), *address = NULL;
	struct attempt attempt = { .cli = cli };
	int rc = org ? esc_name_append(&(struct esc_name){ 0 }, esc_str_of(org), err) : 0;
	if (rc == 0)
		rc = read_oidc(cli, &attempt.exchange, err);
	if (rc == 0)
		rc = esc_settings_read(cli, &attempt.settings, err);
	if (rc == 0)
		rc = find_address(&attempt, &address, err);
	if (rc != 0)
		return rc;
	attempt.endpoint = (struct esc_endpoint){ .network = &attempt.settings.providers->network,
						  .address = address ? address : ESC_PULUMI_CLOUD };
	rc = esc_address_check(&cli->arena, &attempt.endpoint.address, err);
	if (rc == 0)
		rc = esc_endpoint_check(attempt.endpoint.address, err);
	if (rc == 0)
		rc = authenticate(&attempt, err);
	if (rc == 0)
		rc = remember(&attempt, err);
	if (rc != 0)
		return rc;
	ESC_BUF(line);
	esc_buf_printf(&line, "Logged in to %s as %s", esc_address_label(attempt.endpoint.address),
		       attempt.user.login);
	write_page(&line, attempt.endpoint.address, attempt.user.login);
	esc_buf_putc(&line, '\n');
	return esc_print_buf(&line, err);
}

const struct esc_command esc_login_commands[] = {
	{ .words = "login",
	  .operands = "[URL]",
	  .summary = "Log in to an ESC service, and make it the store",
	  .run = log_in,
	  .flags = { &esc_flag_cloud_url, &org_flag, &shared_flag, &insecure_flag, &oidc_flag,
		     &oidc_org_flag, &team_flag, &user_flag, &expiration_flag } },
	{ 0 },
};
