/* Serves environments as a FUSE file system. */
#pragma once

#include "core/service/backlog.h"

struct esc_mount_options {
	const char *directory; /* absolute: see esc_mountpoint_check() */
	bool allow_other;
	enum esc_when_full when_audit_is_full;
	struct esc_lease_terms leases;
	void (*report)(const char *message);
	/* Called once the mount answers. May be NULL. */
	void (*ready)(void *context);
	void *context;
};

/* What a mount has if it is given no option. */
struct esc_mount_options esc_mount_defaults(void);
/* Applies a list such as "allow_other,audit=lossy". -EINVAL if it is not valid. */
int esc_mount_options_parse(struct esc_mount_options *options, const char *list,
			    struct esc_err *err);

/* Returns when the directory is unmounted, or unmounts it on SIGTERM, SIGINT or SIGHUP.
 * Call it before the process has other threads. */
int esc_mount_serve(struct esc_service *service, const struct esc_mount_options *options,
		    struct esc_err *err);
