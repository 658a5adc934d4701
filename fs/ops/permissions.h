/* An inode's policy, as chmod and setfacl see and change it. */
#pragma once

#include "core/service/access/access.h"
#include "fs/state.h"

struct esc_shown_policy {
	struct esc_policy policy;
	bool has_defaults;
	struct esc_policy defaults;
};

int esc_read_policy(struct esc_fs *fs, fuse_ino_t id, struct esc_shown_policy *ret);
int esc_change_access(fuse_req_t req, fuse_ino_t id, const struct esc_access_edit *edit);
