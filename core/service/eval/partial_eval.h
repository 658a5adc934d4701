/* Adds providers' results to a snapshot, in layers. Each layer is the one below, evaluated again
 * with the results of some of the calls that it waits for. So a value is reached through only the
 * calls that it needs, and only those can fail it. Layers are immutable items of the service's
 * cache, which threads share; each holds the one below. */
#pragma once

#include "core/service/eval/snapshot.h"

struct esc_eval_args {
	struct esc_revision revision;
	enum esc_blocking blocking;
	const struct esc_lease_request *lease_request;
};

/* The layer above a snapshot that answers what one of its values waits for. Its content is a
 * `struct esc_snapshot` too. ESC_PENDING and ESC_UNRESOLVED are as for esc_lease_get(). */
int esc_partial_eval_above(const struct esc_eval_args *args, struct esc_cached *below,
			   const struct esc_value *waiting, struct esc_cached **ret,
			   struct esc_err *err);

/* The snapshot at the bottom of a layer, which may be the layer itself. The layer holds it. */
struct esc_cached *esc_partial_eval_bottom(struct esc_cached *layer);
/* When the first of the leases in a layer, or below it, ends. INT64_MAX for a bare snapshot. */
int64_t esc_partial_eval_renews(const struct esc_snapshot *layer);
/* Counts the expired results in a layer and below it, and gives when the next one expires, or
 * INT64_MAX. */
size_t esc_partial_eval_count_expired(const struct esc_snapshot *layer, int64_t *ret_next);
/* A layer's values without the expired results, so that what depends on those is unknown. An empty
 * object if they cannot be evaluated. */
const struct esc_value *esc_partial_eval_unexpired(const struct esc_snapshot *layer,
						   struct esc_arena *arena);
/* Marks a layer's results as expired where a later layer had the same call refused. */
void esc_partial_eval_void_refused(const struct esc_snapshot *layer,
				   const struct esc_snapshot *failed);

/* Caches the message as the reason why `subject` cannot be made from a layer, for as long as the
 * layer lasts. Returns -EBADMSG, or a failure to cache it. */
int esc_partial_eval_cache_error(struct esc_revision revision, struct esc_cached *below,
				 struct esc_str subject, struct esc_err *message);

/* Adds why the revision's layers have failed, unless their calls have been made again since. */
void esc_partial_eval_explain(struct esc_revision revision, struct esc_buf *buf);
