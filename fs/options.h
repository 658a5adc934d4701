/* The options of `escfs mount -o`. They are plain data, and do not change once a worker runs. */
#pragma once

#include <limits.h>

#include "core/service/audit/audit.h"

struct esc_mount_options {
	const char *directory; /* absolute: see esc_mountpoint_prepare() */
	void (*report)(const char *message);

	bool allow_other, is_read_only;
	char root[PATH_MAX]; /* a path in the tree; empty for all of it */
	bool has_root, has_uid, has_gid;
	uid_t uid;
	gid_t gid;

	/* A reload can change these. */
	enum esc_when_full when_audit_is_full;
	struct esc_lease_policy leases;
	int64_t offline;
	bool debug;
};

enum esc_option_phase {
	ESC_AT_MOUNT,
	ESC_AT_RELOAD
};

struct esc_mount_options esc_mount_defaults(void);
/* Applies a list such as "allow_other,audit=lossy". -EINVAL if it is not valid. */
int esc_mount_options_parse(struct esc_mount_options *options, const char *list,
			    enum esc_option_phase phase, struct esc_err *err);
/* Sets one option, for a command's flag of the same name. False if the value is not valid. */
bool esc_mount_option_set(struct esc_mount_options *options, const char *name, const char *value);
