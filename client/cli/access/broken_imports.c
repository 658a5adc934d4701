#include "client/cli/access/broken_imports.h"

#include "client/os/report.h"

struct esc_watched {
	const struct esc_name *name;
	struct esc_grant_list grants;
};

static int list_grants(const struct esc_client *client, struct esc_watched *watched,
		       struct esc_arena *arena, struct esc_err *err) {
	return ESC_CALL(client->conn, esc_grants_op, watched->name, &watched->grants,
			.arena = arena, .err = err);
}

int esc_broken_imports_watch(const struct esc_client *client, const struct esc_name *name,
			     struct esc_arena *arena, struct esc_broken_imports *ret,
			     struct esc_err *err) {
	struct esc_env_list all = { .items = (struct esc_name *)name, .count = 1 };
	int rc = name->level == ESC_ENV ? 0
					: ESC_CALL(client->conn, esc_list_op, NULL, &all,
						   .arena = arena, .err = err);
	*ret = (struct esc_broken_imports){ 0 };
	for (size_t i = 0; rc == 0 && i < all.count; i++) {
		struct esc_watched watched = { .name = &all.items[i] };
		struct esc_name above = esc_name_ancestor(watched.name, name->level);
		if (!esc_name_eq(&above, name))
			continue;
		if (list_grants(client, &watched, arena, &(struct esc_err){ 0 }) < 0)
			ret->unseen++;
		else if (watched.grants.count)
			ESC_APPEND(arena, ret->items, ret->count, watched);
	}
	return rc == 0 && arena->exhausted ? esc_fail_memory(err) : rc;
}

static bool was_in_force(const struct esc_watched *before, const struct esc_grant *grant) {
	for (size_t i = 0; i < before->grants.count; i++)
		if (esc_id_eq(&before->grants.items[i].grant.importer, &grant->importer))
			return !before->grants.items[i].is_void;
	return false;
}

/* Returns false if it cannot tell. */
static bool warn_of(const struct esc_client *client, const struct esc_watched *before) {
	ESC_ARENA(arena);
	struct esc_watched now = { .name = before->name };
	if (list_grants(client, &now, &arena, &(struct esc_err){ 0 }) < 0)
		return false;
	for (size_t i = 0; i < now.grants.count; i++) {
		const char *importer = now.grants.items[i].grant.importer_name.text;
		if (now.grants.items[i].is_void && was_in_force(before, &now.grants.items[i].grant))
			esc_report_warning(
				"%s can no longer import %s, which its owner cannot open now; to "
				"allow it, run `escfs env access regrant %s %s`",
				importer, now.name->text, now.name->text, importer);
	}
	return true;
}

void esc_broken_imports_warn(const struct esc_client *client,
			     const struct esc_broken_imports *imports) {
	size_t unseen = imports->unseen;
	for (size_t i = 0; i < imports->count; i++)
		unseen += !warn_of(client, &imports->items[i]);
	if (unseen)
		esc_report_warning(
			"cannot tell whether this breaks importers of %zu environment(s); their "
			"owners can see with `escfs env access grants`",
			unseen);
}
