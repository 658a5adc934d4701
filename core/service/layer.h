/* Snapshots with providers' results in them. Each layer is the one below, evaluated again with the
 * answers to some of the calls that it waits for. So a value is reached through the calls that it
 * needs and no others, and only those can fail it. */
#pragma once

#include "core/service/snapshot.h"

struct esc_ascent {
	struct esc_revision revision;
	enum esc_patience patience;
	const struct esc_demand *demand;
};

/* The layer above a snapshot that answers what one of its values waits for. Its content is a
 * `struct esc_snapshot` too. -EINPROGRESS and -ENODATA are as for esc_lease_get(). */
int esc_layer_above(const struct esc_ascent *ascent, struct esc_cached *below,
		    const struct esc_value *waiting, struct esc_cached **ret, struct esc_err *err);

/* Adds why the revision's layers have failed, unless their calls have been made again since. */
void esc_layers_explain(struct esc_revision revision, struct esc_buf *buf);
