/* The source that shows a service elsewhere. What exists, and its revisions and tags, come from the
 * service. Who on this host may use it, and the log of who did, are kept in a source of this host.
 */
#pragma once

#include "core/service/conn.h"

/* Both must outlive the mirror. */
struct esc_mirror_options {
	struct esc_conn *conn;
	struct esc_source *home; /* NULL keeps everything to this user, and no log */
	int64_t ttl;             /* how soon a change shows, if the service has no feed */
	int64_t offline;         /* how long what is known is served while the service is away */
};

int esc_mirror_open(const struct esc_mirror_options *options, struct esc_source **ret,
		    struct esc_err *err);
