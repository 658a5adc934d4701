#include "fs/ops/mutation.h"

#include "core/base/proc.h"
#include "fs/request/process.h"

#define OVERRIDE_TIME (2 * ESC_SECOND)
/* For a move out of the mount, from reading a tag to removing it. */
#define COPYING_TIME (10 * ESC_SECOND)

/* Programs that remove their target before they create it. The second kind also removes its source,
 * but only after reading it. */
#define COPIERS "cp|install|ln|cpio|unzip"
#define MOVERS "mv|tar|bsdtar"

int esc_mutation_begin(struct esc_mutation *change, fuse_req_t req, struct esc_entry *entry,
		       const char *name) {
	struct esc_identity *identity = &change->identity;
	change->fs = esc_fs_of(req);
	change->entry = entry;
	if (change->fs->options->is_read_only)
		return -EROFS;
	if (esc_request_blocking() == ESC_NONBLOCKING)
		return ESC_WOULD_BLOCK;
	esc_identify(&change->fs->callers, req, identity);
	if (!esc_is_in_our_pid_namespace(identity->tid))
		return -EPERM;
	esc_identity_read_groups(identity);
	change->name = name ? esc_str_of(name) : esc_entry_name(entry);
	change->tree = (struct esc_tree_change){
		.service = change->fs->service,
		.caller = &identity->caller,
		.path = name ? esc_path_in(entry, change->name, &identity->arena)
			     : esc_entry_path(entry),
		.role = name ? esc_tree_role_in(entry->role, change->name) : entry->role,
		.is_replay = esc_request_is_replay(),
	};
	if (identity->arena.exhausted)
		return -ENOMEM;
	return identity->caller.groups ? 0 : -EPERM;
}

void esc_mutation_done(struct esc_mutation *change) {
	esc_identity_done(&change->identity);
}

int esc_errno_for_writer(int rc) {
	static const int passed_on[] = { 0,      EACCES,    EBADMSG,      EDQUOT, EEXIST,
					 EFBIG,  EINVAL,    ENAMETOOLONG, ENOENT, ENOMEM,
					 ENOSPC, ENOTEMPTY, EOPNOTSUPP,   EPERM,  EROFS,
					 ESTALE, EAGAIN,    EXDEV };
	for (size_t i = 0; i < ESC_COUNT(passed_on); i++)
		if (esc_errno(rc) == -passed_on[i])
			return rc;
	return -EIO;
}

int esc_mutation_result(const struct esc_mutation *change, int rc) {
	rc = esc_errno_for_writer(rc);
	if ((rc == -EIO || rc == -EINVAL || rc == -ENOSPC) && change->err.msg[0])
		change->fs->options->report(change->err.msg);
	return rc;
}

/* The process's override or, if it has none, the one that expires first. */
static struct esc_override *find_override(const struct esc_table *table, pid_t pid) {
	struct esc_override *all = table->super->overrides, *found = all;
	for (size_t i = 1; found->pid != pid && i < ESC_COUNT(table->super->overrides); i++)
		if (all[i].pid == pid || all[i].until < found->until)
			found = &all[i];
	return found;
}

void esc_override_set(struct esc_table *table, const struct esc_entry *entry, pid_t pid,
		      enum esc_override_kind kind) {
	int64_t until = esc_clock_monotonic() +
			(kind == ESC_OVERRIDE_COPIED ? COPYING_TIME : OVERRIDE_TIME);
	*find_override(table, pid) = (struct esc_override){
		.kind = kind, .entry = esc_offset_of(table, entry), .pid = pid, .until = until
	};
}

enum esc_override_kind esc_override_get(const struct esc_table *table,
					const struct esc_entry *entry, pid_t pid) {
	const struct esc_override *override = find_override(table, pid);
	bool applies = override->pid == pid && override->entry == esc_offset_of(table, entry);
	return applies && esc_clock_monotonic() < override->until ? override->kind
								  : ESC_OVERRIDE_NONE;
}

void esc_override_on_tag_read(struct esc_fs *fs, const struct esc_entry *tag, pid_t pid) {
	if (!esc_runs_program(pid, MOVERS))
		return;
	ESC_LOCKED(&fs->table.mutex);
	esc_override_set(&fs->table, esc_at(&fs->table, tag->parent), pid, ESC_OVERRIDE_COPIED);
}

bool esc_is_replacing_tag(const struct esc_mutation *change) {
	pid_t pid = change->tree.caller->pid;
	if (!esc_runs_program(pid, COPIERS "|" MOVERS))
		return false;
	ESC_LOCKED(&change->fs->table.mutex);
	return esc_override_get(&change->fs->table, change->entry, pid) != ESC_OVERRIDE_COPIED;
}
