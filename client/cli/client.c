#include "client/cli/client.h"

#include <limits.h>
#include <unistd.h>

#include "client/cli/account/connect.h"
#include "client/cli/engine.h"
#include "client/cli/key/master.h"
#include "client/cli/report.h"
#include "client/cloud/mirror/mirror.h"
#include "core/local/copy/backup.h"
#include "core/local/copy/sharing.h"
#include "core/service/audit.h"

static int identify(struct esc_arena *arena, struct esc_caller *ret, struct esc_err *err) {
	int count = getgroups(0, NULL);
	gid_t *groups = ESC_NEW(arena, gid_t, (size_t)ESC_MAX(count, 0));
	char *exe = ESC_NEW(arena, char, PATH_MAX);
	if (!groups || !exe)
		return esc_fail_memory(err);
	if (count < 0 || getgroups(count, groups) != count)
		return esc_fail_errno(err, "cannot list this user's groups");
	bool named = readlink("/proc/self/exe", exe, PATH_MAX - 1) > 0;
	*ret = (struct esc_caller){ geteuid(),          getegid(), getpid(),
				    named ? exe : NULL, groups,    (size_t)count };
	return 0;
}

static int no_store(const struct esc_settings *settings, struct esc_err *err) {
	return esc_fail(err, -ENOENT, "cannot find a store in %s; name one with --store",
			ESC_QUOTE_TEXT(settings->store));
}

/* Returns 1 if that made the store, which it does only if it may. */
static int open_source(struct esc_client *client, bool may_make, struct esc_err *err) {
	const struct esc_settings *settings = &client->settings;
	int rc = esc_engine_open(settings, may_make, client->offline, &client->store, err);
	int is_new = rc != 0 ? rc : esc_local_is_new(client->store, err);
	if (!may_make && (is_new > 0 || (is_new == -ENOENT && !err->msg[0])))
		return no_store(settings, err);
	rc = is_new < 0 ? is_new
			: esc_master_open(settings, client->store, is_new, &client->master, err);
	if (rc != 0)
		return rc;
	int made = esc_local_open(client->store, client->master, &client->source, err);
	rc = made < 0 ? esc_backup_explain(client->store, made, err)
		      : esc_local_share(client->source, err);
	return rc < 0 ? rc : made;
}

static int assemble(struct esc_client *client, struct esc_cli *cli, bool may_make,
		    void (*report)(const char *message), struct esc_err *err) {
	const struct esc_settings *settings = &client->settings;
	int rc = identify(&cli->arena, &client->caller, err);
	if (rc == 0 && settings->kind == ESC_STORE_SERVICE)
		return esc_connect(settings, &cli->arena, &client->desk, err);
	int made = rc != 0 ? rc : open_source(client, may_make, err);
	if (made < 0)
		return made;
	struct esc_service_options options = {
		.source = client->source,
		.providers = esc_provider_table(settings->providers),
		.report = report,
		.audit_retention = settings->audit_retention,
		.leases = client->leases,
		.issuer = settings->issuer,
	};
	rc = esc_service_new(&options, &client->service, err);
	if (rc < 0)
		return rc;
	client->desk = esc_desk_new(client->service, &client->caller);
	return client->desk ? made : esc_fail_memory(err);
}

static int start(struct esc_client *client, struct esc_cli *cli,
		 void (*report)(const char *message), struct esc_err *err) {
	int made = assemble(client, cli, true, report, err);
	if (made < 0 || !client->service)
		return made;
	esc_master_advise(&client->settings, made);
	struct esc_err failure = { 0 };
	if (esc_audit_expire(client->service, &failure) < 0)
		esc_report_warning("%s", failure.msg);
	return 0;
}

int esc_client_open(struct esc_client *client, struct esc_cli *cli,
		    void (*report)(const char *message), struct esc_err *err) {
	int rc = esc_settings_read(cli, &client->settings, err);
	return rc != 0 ? rc : start(client, cli, report, err);
}

int esc_client_need_store(struct esc_cli *cli, struct esc_settings *ret, struct esc_err *err) {
	int rc = esc_settings_read(cli, ret, err);
	if (rc == 0 && ret->kind == ESC_STORE_SERVICE)
		return esc_fail(err, -ENOTSUP,
				"`escfs %s` needs the store itself, but %s is a service; name a "
				"directory or etcd with --store",
				cli->command->words, ESC_QUOTE_TEXT(ret->store));
	return rc;
}

int esc_client_open_store(struct esc_client *client, struct esc_cli *cli,
			  void (*report)(const char *message), struct esc_err *err) {
	int rc = esc_client_need_store(cli, &client->settings, err);
	return rc != 0 ? rc : start(client, cli, report, err);
}

int esc_client_peek(struct esc_client *client, struct esc_cli *cli, struct esc_err *err) {
	int rc = esc_settings_read(cli, &client->settings, err);
	return rc != 0 ? rc : assemble(client, cli, false, NULL, err);
}

int esc_client_mirror(struct esc_client *client, bool keeps_home,
		      void (*report)(const char *message), struct esc_err *err) {
	if (client->service)
		return 0;
	int rc = keeps_home ? esc_home_open(&client->home, &client->settings, true, err) : 0;
	struct esc_mirror_options mirror = { client->desk, client->home.source, client->leases.ttl,
					     client->offline };
	if (rc == 0)
		rc = esc_mirror_open(&mirror, &client->source, err);
	/* The one provider here is the service itself. */
	struct esc_service_options options = {
		.source = client->source,
		.upstream = client->desk,
		.report = report,
		.audit_retention = client->settings.audit_retention,
		.leases = { client->leases.ttl, client->offline },
	};
	return rc != 0 ? rc : esc_service_new(&options, &client->service, err);
}

void esc_client_done(struct esc_client *client) {
	esc_service_free(client->service);
	esc_source_free(client->source);
	esc_desk_free(client->desk);
	esc_home_done(&client->home);
	esc_master_free(client->master);
	esc_store_free(client->store);
}
