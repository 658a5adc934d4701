#include "client/config/config_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "client/os/files.h"
#include "core/base/debug.h"
#include "core/base/file.h"
#include "core/base/limits.h"

#define STORE "store"

static const char *config_path(const char *folder, struct esc_arena *arena) {
	return esc_arena_printf(arena, "%s/config.yaml", folder).ptr;
}

static int read_text(const char *folder, struct esc_arena *arena, struct esc_str *ret,
		     struct esc_err *err) {
	const char *path = config_path(folder, arena);
	*ret = ESC_STR("");
	int rc = arena->exhausted ? -ENOMEM : esc_file_read(path, ESC_MIB, arena, ret);
	esc_debug("configuration %s: %s", ESC_QUOTE_TEXT(path),
		  rc == -ENOENT ? "absent" : esc_debug_outcome(rc));
	if (rc < 0 && rc != -ENOENT)
		return esc_fail(err, rc, "cannot read %s: %s", ESC_QUOTE_TEXT(path), strerror(-rc));
	return 0;
}

int esc_config_parse(const char *folder, struct esc_arena *arena, esc_config_reader *reader,
		     void *context, struct esc_err *err) {
	struct esc_str text;
	int rc = read_text(folder, arena, &text, err);
	if (rc < 0 || !text.len)
		return rc;
	struct esc_text source = { .name = esc_str_of(config_path(folder, arena)) };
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

int esc_config_lock(const char *folder, struct esc_err *err) {
	int rc = esc_dir_make(folder, err);
	if (rc < 0)
		return rc;
	int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd >= 0 && flock(fd, LOCK_EX) == 0)
		return fd;
	rc = esc_fail_errno(err, "cannot lock %s", ESC_QUOTE_TEXT(folder));
	esc_fd_close(&fd);
	return rc;
}

int esc_config_read(const char *folder, struct esc_arena *arena, struct esc_config *ret,
		    struct esc_err *err) {
	struct esc_str text;
	*ret = (struct esc_config){ .path = config_path(folder, arena) };
	int rc = read_text(folder, arena, &text, err);
	if (rc < 0)
		return rc;
	rc = esc_yaml_doc_read(arena, text, &ret->draft, err);
	if (rc < 0)
		return esc_fail(err, rc, "cannot edit %s", ESC_QUOTE_TEXT(ret->path));
	const struct esc_node *node = esc_node_member(ret->draft.root, STORE);
	ret->store = node ? esc_arena_copy(arena, node->text).ptr : NULL;
	return arena->exhausted ? esc_fail_memory(err) : 0;
}

int esc_config_set_store(const struct esc_config *config, const char *store, struct esc_err *err) {
	const struct esc_yaml_doc *draft = &config->draft;
	const struct esc_node *old = esc_node_member(draft->root, STORE);
	const struct esc_node *new =
		store ? esc_node_scalar(draft->arena, ESC_STRING, esc_str_of(store)) : NULL;
	if (esc_node_eq(old, new))
		return 0;
	struct esc_rewrite change = { .kind = new ? ESC_NODE_REPLACE : ESC_NODE_REMOVE,
				      .node = old,
				      .with = new };
	if (!old)
		change = (struct esc_rewrite){ .kind = ESC_NODE_EXTEND,
					       .node = draft->root,
					       .with = esc_node_pair(draft->arena, STORE, new) };
	struct esc_str text;
	int rc = esc_rewrite(draft, &change, 1, draft->arena, &text, err);
	return rc < 0 ? esc_fail(err, rc, "cannot edit %s", ESC_QUOTE_TEXT(config->path))
		      : esc_replace_file(config->path, text, ESC_FILE_KEEP_MODE, err);
}
