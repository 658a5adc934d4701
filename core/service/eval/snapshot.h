/* A snapshot is a revision evaluated without calling any provider; partial_eval.h adds their
 * results. It is an immutable item of the service's cache, which all threads and readers share
 * until the environment or an import changes. */
#pragma once

#include "core/service/eval/evaluation.h"

struct esc_snapshot {
	const struct esc_value *root; /* NULL if the evaluation failed */
	struct esc_str errors;        /* why; empty otherwise */
	struct esc_ids subjects;
	int64_t modified;
	struct esc_program *program;   /* NULL if nothing waits for a provider */
	struct esc_import_links links; /* none if the evaluation failed */
	bool is_personal;              /* another user, or another lifetime, may get other values */
	bool is_refused;   /* by a server, which does not say whether access is the cause */
	bool is_unchecked; /* errors in the definition show only when its values are opened */

	/* Only for a layer; see partial_eval.h. */
	struct esc_cached *below;
	struct esc_calls answered;
	struct esc_provider_result **results; /* one for each */
};

/* How long a snapshot holds if it depends on the user database, which has no change feed. */
#define ESC_VOLATILE_LIFETIME (5 * ESC_SECOND)

/* The local backend's `snapshot`. */
int esc_snapshot_evaluate(const struct esc_revision *revision, struct esc_cached *item,
			  struct esc_err *err);

/* The content is a `struct esc_snapshot`. */
int esc_revision_snapshot(struct esc_revision revision, enum esc_blocking blocking,
			  struct esc_cached **ret, struct esc_err *err);

/* Returns 0 for an evaluation that succeeded. Otherwise it writes all errors to the buffer, and
 * one line for the log to `err`. If `outcome` is a failure, `err` must hold its reason. */
int esc_revision_explain(const struct esc_revision *revision, int outcome,
			 const struct esc_result *result, struct esc_buf *errors,
			 struct esc_err *err);
