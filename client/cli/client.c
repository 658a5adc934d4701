#include "client/cli/client.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/cli/settings.h"
#include "core/local/local.h"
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

static int open_source(struct esc_client *client, const struct esc_settings *settings,
		       struct esc_err *err) {
	const char *path = settings->master_key;
	int rc = esc_local_is_new(client->store, err);
	if (rc > 0)
		rc = esc_keyfile_make(path, err);
	if (rc == 0)
		rc = esc_keyfile_open(path, &client->master, err);
	if (rc == 0)
		rc = esc_local_open(client->store, client->master, &client->source, err);
	if (rc < 0)
		return rc;
	if (rc > 0)
		fprintf(stderr,
			"Created a store in %s with the master key %s; keep a copy of that file.\n",
			ESC_QUOTE_TEXT(settings->store), ESC_QUOTE_TEXT(path));
	struct stat status;
	if (stat(path, &status) == 0 && status.st_mode & S_IRWXO)
		fprintf(stderr,
			"warning: the master key %s is open to every user; give it mode 0600\n",
			ESC_QUOTE_TEXT(path));
	return 0;
}

int esc_client_open(struct esc_client *client, struct esc_cli *cli,
		    void (*report)(const char *message), struct esc_err *err) {
	struct esc_settings settings;
	int rc = esc_settings_read(cli, &settings, err);
	if (rc == 0)
		rc = identify(&cli->arena, &client->caller, err);
	if (rc == 0)
		rc = esc_embedded_open(settings.store, &client->store, err);
	if (rc == 0)
		rc = open_source(client, &settings, err);
	if (rc == 0)
		rc = esc_service_new(
			&(struct esc_service_options){ client->source, .report = report },
			&client->service, err);
	return rc;
}

void esc_client_done(struct esc_client *client) {
	esc_service_free(client->service);
	esc_source_free(client->source);
	esc_master_free(client->master);
	esc_store_free(client->store);
}
