#include "core/service/migrate/migrate.h"

#include <stdarg.h>
#include <stdio.h>

#include "core/model/user.h"

enum {
	/* One environment that always fails must not hold up those after it. */
	OUTAGES_IN_A_ROW_MAX = 3
};

void esc_migration_warn(struct esc_migration *migration, enum esc_migration_warning_kind kind,
			const struct esc_name *name, const char *format, ...) {
	char text[2 * sizeof(struct esc_err)];
	va_list arguments;
	va_start(arguments, format);
	(void)vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	for (size_t i = migration->warning_count;
	     i > 0 && strcmp(migration->warnings[i - 1].name, name->text) == 0; i--)
		if (strcmp(migration->warnings[i - 1].text, text) == 0)
			return;
	struct esc_arena *arena = migration->arena;
	struct esc_migration_warning warning = { .kind = kind,
						 .name = esc_arena_strdup(arena, name->text),
						 .text = esc_arena_strdup(arena, text) };
	ESC_APPEND(arena, migration->warnings, migration->warning_count, warning);
}

static int list(struct esc_migration *migration, struct esc_err *err) {
	struct esc_env_list all;
	int rc = ESC_CALL(migration->from, esc_list_op, NULL, &all, .arena = migration->arena,
			  .err = err);
	migration->names = all.items;
	for (size_t i = 0; rc == 0 && i < all.count; i++) {
		struct esc_name org = esc_name_ancestor(&migration->names[i], ESC_ORG);
		if (esc_name_eq(&org, &migration->org))
			migration->names[migration->count++] = migration->names[i];
	}
	if (rc == 0 && !migration->count)
		return esc_fail(err, -ENOENT, "%s shows this user no environment in the org %s",
				ESC_QUOTE_TEXT(migration->address), migration->org.text);
	return rc;
}

static int copy_all(struct esc_migration *migration, struct esc_err *err) {
	for (size_t outages = 0; migration->position < migration->count; migration->position++) {
		const struct esc_name *name = &migration->names[migration->position];
		struct esc_err cause = { 0 };
		int rc = esc_dest_env_update(migration, name, &cause);
		migration->current += rc == 0;
		if (rc < 0)
			esc_migration_warn(migration,
					   rc == -EEXIST ? ESC_MIGRATION_WARNING_LEFT_ALONE
							 : ESC_MIGRATION_WARNING_UNCOPIED,
					   name, "%s", cause.msg[0] ? cause.msg : esc_strerror(rc));
		outages = rc == ESC_OUTAGE ? outages + 1 : 0;
		if (rc == -EKEYREJECTED || outages == OUTAGES_IN_A_ROW_MAX)
			return esc_fail(err, rc, "stopped at %s; run it again to continue: %s",
					name->text, cause.msg);
	}
	return 0;
}

/* Environments import each other in any order, so the grants are made after all are copied. */
static int link_all(struct esc_migration *migration, struct esc_err *err) {
	for (size_t i = 0; i < migration->count; i++) {
		int rc = esc_links_make(migration, &migration->names[i], err);
		if (rc < 0)
			return esc_fail(err, rc,
					"cannot grant the imports of %s; run it again to continue",
					migration->names[i].text);
	}
	for (size_t i = 0; i < migration->count; i++)
		esc_links_try(migration, &migration->names[i]);
	return 0;
}

int esc_migrate(struct esc_migration *migration, struct esc_err *err) {
	int rc = list(migration, err);
	if (rc == 0)
		rc = copy_all(migration, err);
	if (rc == 0 && !migration->is_dry)
		rc = link_all(migration, err);
	if (rc == 0)
		esc_migration_warn(migration, ESC_MIGRATION_WARNING_ACCESS, &migration->org,
				   "permissions, approvals and webhooks are not copied; a new copy "
				   "belongs to %s until it is shared with `escfs env access`",
				   esc_user_name(migration->caller->uid).text);
	return rc == 0 && migration->arena->exhausted ? esc_fail_memory(err) : rc;
}
