#include "client/config/client.h"

#include <limits.h>
#include <unistd.h>

#include "client/config/credentials.h"
#include "client/config/master_key.h"
#include "client/config/store.h"
#include "client/os/report.h"
#include "client/remote/backend/backend.h"
#include "client/remote/esc/conn.h"
#include "client/remote/rpc/conn.h"
#include "core/api/server_request.h"
#include "core/repo/backup/backup.h"
#include "core/repo/items/owners.h"
#include "core/repo/upgrade.h"
#include "core/service/audit/audit.h"
#include "core/service/setup/setup.h"

static int find_token(const struct esc_settings *settings, struct esc_arena *arena,
		      struct esc_endpoint *endpoint, struct esc_err *err) {
	int rc = esc_token_from_variable(&endpoint->token, err);
	if (rc < 0 || endpoint->token.len)
		return rc;
	struct esc_login_account account;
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

/* Finds the token, and asks the service who that is and whether it is an escfs. The settings and
 * the arena must outlive the connection. */
static int connect_to_service(const struct esc_settings *settings, struct esc_arena *arena,
			      struct esc_conn **ret, struct esc_err *err) {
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

/* What to do where there is no store. */
enum if_missing {
	FAIL,
	TAKE_AS_EMPTY,
	MAKE
};

static int identify(struct esc_arena *arena, struct esc_caller *ret, struct esc_err *err) {
	int count = getgroups(0, NULL);
	gid_t *groups = ESC_NEW(arena, gid_t, (size_t)ESC_MAX(count, 0));
	char *exe = ESC_NEW(arena, char, PATH_MAX);
	if (!groups || !exe)
		return esc_fail_memory(err);
	if (count < 0 || getgroups(count, groups) != count)
		return esc_fail_errno(err, "cannot list this user's groups");
	bool named = readlink("/proc/self/exe", exe, PATH_MAX - 1) > 0;
	*ret = (struct esc_caller){ .uid = geteuid(),
				    .gid = getegid(),
				    .pid = getpid(),
				    .exe = named ? exe : NULL,
				    .groups = groups,
				    .group_count = (size_t)count };
	return 0;
}

static int no_store(const char *store, struct esc_err *err) {
	return esc_fail(err, -ENOENT, "cannot find a store in %s; name one with --store",
			ESC_QUOTE_TEXT(store));
}

/* Has the settings name a new store and key in memory, which last as long as the client. */
static int choose_scratch_store(struct esc_client *client, struct esc_arena *arena,
				struct esc_err *err) {
	int rc = esc_private_dir_make(&client->scratch, err);
	if (rc < 0)
		return rc;
	struct esc_settings *settings = &client->settings;
	settings->kind = ESC_STORE_DIRECTORY;
	settings->folder = settings->state = settings->store = client->scratch.path;
	settings->master = NULL;
	settings->master_key = esc_arena_printf(arena, "%s/master.key", client->scratch.path).ptr;
	return arena->exhausted ? esc_fail_memory(err) : 0;
}

/* Returns 1 if there is no store yet. */
static int open_kv_store(struct esc_client *client, bool may_make, struct esc_err *err) {
	int rc = esc_open_store(&client->settings, may_make, client->offline, &client->store, err);
	if (rc == -ENOENT && !err->msg[0])
		return 1;
	return rc != 0 ? rc : esc_repo_is_new(client->store, err);
}

/* Returns 1 if the store is new, and is ready to be initialised. */
static int open_store(struct esc_client *client, struct esc_arena *arena,
		      enum if_missing if_missing, struct esc_err *err) {
	int is_new = open_kv_store(client, if_missing == MAKE, err);
	if (is_new <= 0 || if_missing == MAKE)
		return is_new;
	if (if_missing == FAIL)
		return no_store(client->settings.store, err);
	client->missing_store = client->settings.store;
	esc_report_warning(
		"there is no store in %s; name one with --store, or make one with `escfs env init`",
		ESC_QUOTE_TEXT(client->missing_store));
	esc_store_free(client->store);
	client->store = NULL;
	int rc = choose_scratch_store(client, arena, err);
	return rc < 0 ? rc : open_kv_store(client, true, err);
}

/* Returns 1 if that made the store. */
static int open_source(struct esc_client *client, struct esc_arena *arena,
		       enum if_missing if_missing, struct esc_err *err) {
	const struct esc_settings *settings = &client->settings;
	int is_new = open_store(client, arena, if_missing, err);
	int rc = is_new < 0
			 ? is_new
			 : esc_master_open(settings, client->store, is_new, &client->master, err);
	if (rc != 0)
		return rc;
	int made = esc_repo_open(client->store, client->master, &client->repo, err);
	rc = made < 0 ? esc_backup_explain_unfinished(client->store, made, err)
		      : esc_repo_store_owners_by_name(client->repo, err);
	if (rc >= 0)
		rc = esc_format_adopt(settings, client->repo, err);
	return rc < 0 ? rc : made;
}

/* Returns 1 if it made the store. */
static int start_service(struct esc_client *client, struct esc_arena *arena,
			 enum if_missing if_missing, struct esc_err *err) {
	const struct esc_settings *settings = &client->settings;
	int made = open_source(client, arena, if_missing, err);
	if (made < 0)
		return made;
	struct esc_service_options options = {
		.repo = client->repo,
		.providers = esc_provider_table(settings->providers),
		.report = client->report,
		.audit_retention = settings->audit_retention,
		.leases = client->leases,
		.issuer = settings->issuer,
		.loss_directory = client->missing_store ? NULL : client->loss_directory,
	};
	int rc = esc_service_new(&options, &client->service, err);
	if (rc < 0)
		return rc;
	client->conn = esc_conn_new(client->service, &client->caller);
	return client->conn ? made : esc_fail_memory(err);
}

/* Upgrades the store and expires old audit records, where either is due. */
static void maintain(struct esc_client *client) {
	esc_upgrade_automatically(client->repo);
	struct esc_err failure = { 0 };
	if (esc_audit_expire(client->service, &failure) < 0)
		esc_report_warning("%s", failure.msg);
}

static int start_local(struct esc_client *client, struct esc_arena *arena,
		       enum if_missing if_missing, struct esc_err *err) {
	int made = start_service(client, arena, if_missing, err);
	if (made < 0 || if_missing == FAIL || client->missing_store)
		return ESC_MIN(made, 0);
	esc_master_advise(&client->settings, made);
	if (!client->is_dry_run)
		maintain(client);
	return 0;
}

static int start(struct esc_client *client, struct esc_arena *arena, enum if_missing if_missing,
		 struct esc_err *err) {
	int rc = identify(arena, &client->caller, err);
	if (rc != 0)
		return rc;
	client->loss_directory = esc_loss_directory(&client->settings, arena);
	return client->settings.traits.has_repo
		       ? start_local(client, arena, if_missing, err)
		       : connect_to_service(&client->settings, arena, &client->conn, err);
}

int esc_client_start(struct esc_client *client, struct esc_arena *arena, struct esc_err *err) {
	return start(client, arena, client->may_make && !client->is_dry_run ? MAKE : TAKE_AS_EMPTY,
		     err);
}

int esc_client_start_existing(struct esc_client *client, struct esc_arena *arena,
			      struct esc_err *err) {
	return start(client, arena, FAIL, err);
}

int esc_client_find_local_state(struct esc_client *client, struct esc_err *err) {
	return client->settings.traits.has_local_state
		       ? esc_local_state_open(&client->local_state, &client->settings, false, err)
		       : 0;
}

int esc_client_start_service(struct esc_client *client, bool keeps_local_state,
			     struct esc_err *err) {
	if (client->missing_store)
		return no_store(client->missing_store, err);
	if (client->service)
		return 0;
	int rc = keeps_local_state
			 ? esc_local_state_open(&client->local_state, &client->settings, true, err)
			 : 0;
	struct esc_remote_options remote = { .conn = client->conn,
					     .repo = keeps_local_state ? client->local_state.repo
								       : esc_null_repo(),
					     .ttl = client->leases.ttl,
					     .offline = client->offline };
	if (rc == 0)
		rc = esc_remote_open(&remote, &client->backend, err);
	struct esc_service_options options = {
		.repo = remote.repo,
		.backend = client->backend,
		.report = client->report,
		.audit_retention = client->settings.audit_retention,
		.leases = { .ttl = client->leases.ttl, .stale = client->offline },
		.loss_directory = keeps_local_state ? client->loss_directory : NULL,
	};
	return rc != 0 ? rc : esc_service_new(&options, &client->service, err);
}

void esc_client_done(struct esc_client *client) {
	esc_service_free(client->service);
	esc_remote_free(client->backend);
	esc_repository_free(client->repo);
	esc_conn_free(client->conn);
	esc_local_state_done(&client->local_state);
	esc_master_free(client->master);
	esc_store_free(client->store);
	esc_private_dir_done(&client->scratch);
}
