/* SETATTR, and the changes of policy that chmod, chown and setfacl ask for. */

#include "fs/cache/inotify.h"
#include "fs/ops/mutation.h"

int esc_read_policy(struct esc_fs *fs, fuse_ino_t id, struct esc_shown_policy *ret) {
	ESC_RESOLUTION(resolution) = { .fs = fs,
				       .blocking = esc_request_blocking(),
				       .entry = esc_fs_entry(fs, id) };
	int rc = esc_fs_resolve(&resolution);
	if (rc < 0)
		return rc;
	ESC_LOCKED(&fs->table.mutex);
	const struct esc_cached_policy *cached_policy =
		esc_entry_policy(&fs->table, resolution.entry);
	esc_inode_policy(fs, esc_inode_by_id(&fs->table, id), &ret->policy);
	ret->has_defaults = cached_policy->has_defaults && !fs->options->has_uid &&
			    esc_entry_owns_policy(&fs->table, resolution.entry);
	ret->defaults = cached_policy->defaults;
	return 0;
}

/* Files inside an environment take their policy from it. A request that changes nothing succeeds,
 * so that `chmod -R g+rX` and `setfacl -R` do. */
static int confirm_unchanged(struct esc_fs *fs, fuse_ino_t id, const struct esc_access_edit *edit) {
	struct esc_shown_policy before;
	int rc = esc_read_policy(fs, id, &before);
	if (rc < 0)
		return rc;
	struct esc_policy after = before.policy;
	esc_access_apply(edit, &after);
	return esc_policy_eq(&before.policy, &after) && !edit->defaults ? 0 : -EPERM;
}

/* Editors copy the owner, the mode, the ACL and the times of a file to its successor. That is
 * accepted, and changes nothing. */
static bool is_written_by_editors(const struct esc_fs *fs, fuse_ino_t id) {
	enum esc_role role = esc_fs_entry(fs, id)->role;
	return esc_inode_by_id(&fs->table, id)->buffer || role == ESC_DEFINITION || role == ESC_TAG;
}

int esc_change_access(fuse_req_t req, fuse_ino_t id, const struct esc_access_edit *edit) {
	struct esc_fs *fs = esc_fs_of(req);
	struct esc_entry *entry = esc_fs_entry(fs, id);
	if (fs->options->is_read_only)
		return -EROFS;
	if (is_written_by_editors(fs, id))
		return 0;
	if (!esc_entry_owns_policy(&fs->table, entry) || !entry->parent)
		return confirm_unchanged(fs, id, edit);
	ESC_MUTATION(change);
	struct esc_access_args args = { .edit = *edit };
	int rc = esc_mutation_begin(&change, req, entry, NULL);
	if (rc == 0)
		rc = esc_name_extend(&args.name, change.tree.path, &change.err);
	const struct esc_request request = { .service = fs->service,
					     .caller = change.tree.caller,
					     .err = &change.err };
	if (rc == 0)
		rc = ESC_RUN(&request, esc_change_access_op, &args, NULL);
	return rc == 0 ? esc_invalidate_policy(fs, entry) : esc_mutation_result(&change, rc);
}

/* truncate() by path is checked like any other change. A descriptor was checked when it was
 * opened. */
static int change_size(fuse_req_t req, fuse_ino_t id, const struct fuse_file_info *info,
		       off_t size) {
	ESC_MUTATION(change);
	int rc =
		info ? 0 : esc_mutation_begin(&change, req, esc_fs_entry(esc_fs_of(req), id), NULL);
	return rc < 0 ? rc : esc_truncate_write_buffer(esc_fs_of(req), id, info, size);
}

static int set_attributes(fuse_req_t req, fuse_ino_t id, struct stat *wanted, int fields,
			  const struct fuse_file_info *info) {
	struct esc_access_edit edit = {
		.uid = fields & FUSE_SET_ATTR_UID ? &wanted->st_uid : NULL,
		.gid = fields & FUSE_SET_ATTR_GID ? &wanted->st_gid : NULL,
		.mode = fields & FUSE_SET_ATTR_MODE ? &wanted->st_mode : NULL,
	};
	if (esc_fs_of(req)->options->is_read_only)
		return -EROFS;
	if (is_written_by_editors(esc_fs_of(req), id))
		return fields & FUSE_SET_ATTR_SIZE ? change_size(req, id, info, wanted->st_size)
						   : 0;
	if (fields & (FUSE_SET_ATTR_SIZE | FUSE_SET_ATTR_ATIME | FUSE_SET_ATTR_MTIME))
		return -EROFS;
	if (edit.mode && *edit.mode & (S_ISUID | S_ISGID | S_ISVTX))
		return -EOPNOTSUPP;
	return esc_change_access(req, id, &edit);
}

void esc_fuse_setattr(fuse_req_t req, fuse_ino_t id, struct stat *wanted, int fields,
		      struct fuse_file_info *info) {
	int rc = esc_inotify_is_own(req) ? 0 : set_attributes(req, id, wanted, fields, info);
	if (rc < 0)
		esc_reply_status(req, rc);
	else
		esc_reply_attributes(req, id);
}
