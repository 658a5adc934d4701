#include "core/service/migrate/migration.h"

#include <stdarg.h>
#include <stdio.h>

void esc_migration_warning_add(struct esc_migration *migration,
			       enum esc_migration_warning_kind kind, const struct esc_name *name,
			       const char *format, ...) {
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
	struct esc_migration_warning warning = {
		.kind = kind,
		.name = esc_arena_copy(arena, esc_str_of(name->text)).ptr,
		.text = esc_arena_copy(arena, esc_str_of(text)).ptr
	};
	ESC_APPEND(arena, migration->warnings, migration->warning_count, warning);
}
