#include "client/config/store.h"

#include <limits.h>
#include <stdlib.h>

#include "client/etcd/etcd.h"
#include "core/repo/items/meta.h"
#include "core/repo/upgrade.h"
#include "core/store/sqlite.h"

int esc_open_store(const struct esc_settings *settings, bool may_make, int64_t offline,
		   struct esc_store **ret, struct esc_err *err) {
	static const struct esc_etcd_settings defaults;
	if (settings->kind == ESC_STORE_ETCD)
		return esc_etcd_open(settings->store, settings->etcd ? settings->etcd : &defaults,
				     &settings->providers->network, offline, ret, err);
	if (!may_make && !esc_sqlite_exists(settings->store))
		return -ENOENT;
	return esc_sqlite_open(settings->store, ret, err);
}

/* A configuration other than the usual one keeps its state in its own folder. That may be
 * read-only, or copied between hosts, and every command writes pins, so they go to the user's state
 * instead. */
static const char *pin_folder(const struct esc_settings *settings, struct esc_arena *arena) {
	const char *base = esc_variable("XDG_STATE_HOME"), *home = esc_variable("HOME");
	if (strcmp(settings->state, esc_arena_printf(arena, "%s/state", settings->folder).ptr) != 0)
		return settings->state;
	if (base && base[0] == '/')
		return esc_arena_printf(arena, "%s/escfs", base).ptr;
	return home && home[0] == '/' ? esc_arena_printf(arena, "%s/.local/state/escfs", home).ptr
				      : settings->state;
}

static int pin(const struct esc_settings *settings, struct esc_repository *repo,
	       const char *address, const char *alias, struct esc_err *err) {
	ESC_ARENA(arena);
	const char *folder = pin_folder(settings, &arena);
	return arena.exhausted ? esc_fail_memory(err)
			       : esc_meta_check_pins(repo, folder, address, alias, err);
}

int esc_format_adopt_directory(const struct esc_settings *settings, const char *directory,
			       struct esc_repository *repo, struct esc_err *err) {
	char path[PATH_MAX];
	if (!realpath(directory, path))
		return esc_fail_errno(err, "cannot use the store %s", ESC_QUOTE_TEXT(directory));
	int rc = pin(settings, repo, path, NULL, err);
	if (rc == 0)
		esc_upgrade_prepare(repo, path);
	return rc;
}

int esc_format_adopt(const struct esc_settings *settings, struct esc_repository *repo,
		     struct esc_err *err) {
	if (settings->kind == ESC_STORE_DIRECTORY)
		return esc_format_adopt_directory(settings, settings->store, repo, err);
	/* The members of a cluster can be listed in many ways, but the prefix stays. */
	const char *prefix = strchr(strstr(settings->store, "://") + strlen("://"), '/');
	return pin(settings, repo, settings->store, prefix, err);
}
