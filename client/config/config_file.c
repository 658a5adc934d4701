#include "client/config/config_file.h"

#include "core/base/debug.h"
#include "core/base/file.h"
#include "core/base/limits.h"

const char *esc_config_path(const char *folder, struct esc_arena *arena) {
	return esc_arena_printf(arena, "%s/config.yaml", folder).ptr;
}

int esc_config_text(const char *folder, struct esc_arena *arena, struct esc_str *ret,
		    struct esc_err *err) {
	const char *path = esc_config_path(folder, arena);
	*ret = ESC_STR("");
	int rc = arena->exhausted ? -ENOMEM : esc_file_read(path, ESC_MIB, arena, ret);
	esc_debug("configuration %s: %s", ESC_QUOTE_TEXT(path), esc_debug_outcome(rc));
	if (rc < 0 && rc != -ENOENT)
		return esc_fail(err, rc, "cannot read %s: %s", ESC_QUOTE_TEXT(path), strerror(-rc));
	return 0;
}

int esc_config_parse(const char *folder, struct esc_arena *arena, esc_config_reader *reader,
		     void *context, struct esc_err *err) {
	struct esc_str text;
	int rc = esc_config_text(folder, arena, &text, err);
	if (rc < 0 || !text.len)
		return rc;
	struct esc_text source = { .name = esc_str_of(esc_config_path(folder, arena)) };
	struct esc_diagnostics diagnostics = { .arena = arena };
	const struct esc_node *root = esc_yaml_read(&source, text, &diagnostics).documents;
	if (!esc_diagnostics_have_errors(&diagnostics) && root && root->kind != ESC_NULL) {
		if (root->kind == ESC_OBJECT)
			reader(context, root, &diagnostics);
		else
			esc_error(&diagnostics, &root->place,
				  "the configuration must be a mapping");
	}
	esc_yaml_blame_no_break_space(&source, &diagnostics);
	return esc_diagnostics_fail(&diagnostics, err);
}
