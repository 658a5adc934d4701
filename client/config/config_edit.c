#include "client/config/config_edit.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "client/config/config_file.h"
#include "client/os/replace.h"
#include "core/base/file.h"
#include "core/lang/edit/edit.h"

#define STORE "store"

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
	*ret = (struct esc_config){ .path = esc_config_path(folder, arena) };
	int rc = esc_config_text(folder, arena, &text, err);
	if (rc < 0)
		return rc;
	rc = esc_draft_read(arena, text, &ret->draft, err);
	if (rc < 0)
		return esc_fail(err, rc, "cannot edit %s", ESC_QUOTE_TEXT(ret->path));
	const struct esc_node *node = esc_node_member(ret->draft.root, STORE);
	ret->store = node ? esc_arena_copy(arena, node->text).ptr : NULL;
	return arena->exhausted ? esc_fail_memory(err) : 0;
}

int esc_config_set_store(const struct esc_config *config, const char *store, struct esc_err *err) {
	const struct esc_draft *draft = &config->draft;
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
		      : esc_replace_file(config->path, text, ESC_AS_IT_WAS, err);
}
