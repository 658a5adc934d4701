#include "fs/ops/mutation.h"

#include "core/base/proc.h"
#include "fs/request/process.h"

#define DISGUISE_TIME (2 * ESC_SECOND)
/* For a move out of the mount, from reading a tag to removing it. */
#define COPYING_TIME (10 * ESC_SECOND)

/* Programs that remove their target before they create it. The second kind also removes its source,
 * but only after reading it. */
#define COPIERS "cp|install|ln|cpio|unzip"
#define MOVERS "mv|tar|bsdtar"

int esc_fs_change_begin(struct esc_fs_change *change, fuse_req_t req, struct esc_entry *entry,
			const char *name) {
	struct esc_identity *identity = &change->identity;
	change->fs = esc_fs_of(req);
	change->entry = entry;
	if (change->fs->options->is_read_only)
		return -EROFS;
	if (esc_request_blocking() == ESC_NONBLOCKING)
		return ESC_WOULD_BLOCK;
	esc_identify(&change->fs->callers, req, identity);
	if (!esc_is_neighbour(identity->tid))
		return -EPERM;
	esc_identity_learn_groups(identity);
	change->name = name ? esc_str_of(name) : esc_entry_name(entry);
	change->tree = (struct esc_tree_change){
		.service = change->fs->service,
		.caller = &identity->caller,
		.path = name ? esc_path_in(entry, change->name, &identity->arena)
			     : esc_entry_path(entry),
		.role = name ? esc_tree_role_in(entry->role, change->name) : entry->role,
		.may_be_made = esc_request_is_replay(),
	};
	if (identity->arena.exhausted)
		return -ENOMEM;
	return identity->caller.groups ? 0 : -EPERM;
}

void esc_fs_change_done(struct esc_fs_change *change) {
	esc_identity_done(&change->identity);
}

int esc_errno_for_writer(int rc) {
	static const int telling[] = { 0,          EACCES,       EBADMSG, EDQUOT, EEXIST, EFBIG,
				       EINVAL,     ENAMETOOLONG, ENOENT,  ENOMEM, ENOSPC, ENOTEMPTY,
				       EOPNOTSUPP, EPERM,        EROFS,   ESTALE, EAGAIN, EXDEV };
	for (size_t i = 0; i < ESC_COUNT(telling); i++)
		if (esc_errno(rc) == -telling[i])
			return rc;
	return -EIO;
}

int esc_fs_change_result(const struct esc_fs_change *change, int rc) {
	rc = esc_errno_for_writer(rc);
	if ((rc == -EIO || rc == -EINVAL || rc == -ENOSPC) && change->err.msg[0])
		change->fs->options->report(change->err.msg);
	return rc;
}

/* The process's own or, if it has none, the oldest. */
static struct esc_disguise *disguise_for(const struct esc_table *table, pid_t pid) {
	struct esc_disguise *all = table->roots->disguises, *found = all;
	for (size_t i = 1; found->pid != pid && i < ESC_COUNT(table->roots->disguises); i++)
		if (all[i].pid == pid || all[i].until < found->until)
			found = &all[i];
	return found;
}

void esc_disguise(struct esc_table *table, const struct esc_entry *entry, pid_t pid,
		  enum esc_guise guise) {
	int64_t until = esc_clock_steady() + (guise == ESC_COPIED ? COPYING_TIME : DISGUISE_TIME);
	*disguise_for(table, pid) = (struct esc_disguise){
		.guise = guise, .entry = esc_offset_of(table, entry), .pid = pid, .until = until
	};
}

enum esc_guise esc_guise_of(const struct esc_table *table, const struct esc_entry *entry,
			    pid_t pid) {
	const struct esc_disguise *disguise = disguise_for(table, pid);
	bool applies = disguise->pid == pid && disguise->entry == esc_offset_of(table, entry);
	return applies && esc_clock_steady() < disguise->until ? disguise->guise : ESC_AS_IT_IS;
}

void esc_note_tag_read(struct esc_fs *fs, const struct esc_entry *tag, pid_t pid) {
	if (!esc_runs_program(pid, MOVERS))
		return;
	ESC_LOCKED(&fs->table.mutex);
	esc_disguise(&fs->table, esc_at(&fs->table, tag->parent), pid, ESC_COPIED);
}

bool esc_is_replacing_tag(const struct esc_fs_change *change) {
	pid_t pid = change->tree.caller->pid;
	if (!esc_runs_program(pid, COPIERS "|" MOVERS))
		return false;
	ESC_LOCKED(&change->fs->table.mutex);
	return esc_guise_of(&change->fs->table, change->entry, pid) != ESC_COPIED;
}
