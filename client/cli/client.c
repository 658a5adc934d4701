#include "client/cli/client.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/cli/report.h"
#include "client/cli/settings.h"
#include "core/local/local.h"
#include "core/service/audit.h"
#include "core/store/embedded.h"
#include "core/store/keyfile.h"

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
static int assemble(struct esc_client *client, struct esc_cli *cli,
		    const struct esc_settings *settings, bool may_make,
		    void (*report)(const char *message), struct esc_err *err) {
	int rc = identify(&cli->arena, &client->caller, err);
	if (rc == 0 && !may_make && !esc_embedded_exists(settings->store))
		return no_store(settings, err);
	if (rc == 0)
		rc = esc_embedded_open(settings->store, &client->store, err);
	if (rc == 0)
		rc = esc_local_is_new(client->store, err);
	if (rc > 0)
		rc = may_make ? esc_keyfile_make(settings->master_key, err)
			      : no_store(settings, err);
	if (rc == 0)
		rc = esc_keyfile_open(settings->master_key, &client->master, err);
	int made =
		rc != 0 ? rc : esc_local_open(client->store, client->master, &client->source, err);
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
	return rc < 0 ? rc : made;
}

int esc_client_open(struct esc_client *client, struct esc_cli *cli,
		    void (*report)(const char *message), struct esc_err *err) {
	struct esc_settings settings;
	int rc = esc_settings_read(cli, &settings, err);
	if (rc != 0)
		return rc;
	rc = assemble(client, cli, &settings, true, report, err);
	if (rc < 0)
		return rc;
	if (rc > 0)
		fprintf(stderr,
			"Created a store in %s with the master key %s; keep a copy of that file.\n",
			ESC_QUOTE_TEXT(settings.store), ESC_QUOTE_TEXT(settings.master_key));
	struct stat status;
	if (stat(settings.master_key, &status) == 0 && status.st_mode & S_IRWXO)
		esc_report_warning("the master key %s is open to every user; give it mode 0600",
				   ESC_QUOTE_TEXT(settings.master_key));
	struct esc_err failure = { 0 };
	if (esc_audit_expire(client->service, &failure) < 0)
		esc_report_warning("%s", failure.msg);
	return 0;
}

int esc_client_peek(struct esc_client *client, struct esc_cli *cli, struct esc_err *err) {
	struct esc_settings settings;
	int rc = esc_settings_read(cli, &settings, err);
	return rc != 0 ? rc : assemble(client, cli, &settings, false, NULL, err);
}

void esc_client_done(struct esc_client *client) {
	esc_service_free(client->service);
	esc_source_free(client->source);
	esc_master_free(client->master);
	esc_store_free(client->store);
}
