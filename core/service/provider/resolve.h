/* Evaluates a program to the end, on the calling thread, and waits for the provider calls that
 * it needs. Results live in the program's arena. */
#pragma once

#include "core/lang/value/path.h"
#include "core/service/provider/lease.h"
#include "core/service/provider/program.h"

/* A call that failed. The diagnostics say less of one that a private import declares. */
struct esc_provider_error {
	struct esc_origin declarer;
	struct esc_str provider;
	const char *reason;
};

struct esc_resolve_options {
	struct esc_leases *leases; /* NULL to share no result */
	const struct esc_caller *caller;
	/* With shared leases, chooses how much of a failure the caller is told. */
	const char *(*reason)(const struct esc_provider_result *result,
			      const struct esc_origin *declarer, struct esc_service *service,
			      const struct esc_caller *caller);
	struct esc_path wanted; /* make only the calls that this path needs */
	/* Makes each rotation, on the calling thread, by way of esc_provider_invoke(). If it is
	 * NULL, the rotator is called as it is. */
	int (*rotate)(void *context, struct esc_str path, struct esc_invocation *call,
		      struct esc_err *err);
	void *context;

	/* Results, in the program's arena. */
	int64_t expires; /* when the first credential does, since 1970; 0 if none does */
	struct esc_provider_error *provider_errors;
	size_t provider_error_count;
};

/* Evaluates, runs the pending calls together, and evaluates again until none is left. Each call
 * runs once. A call that fails is a diagnostic; otherwise this returns as esc_evaluate() does, with
 * the result in the program's arena.
 *
 * A rotation cannot be undone. So if a later step fails, `ret->rotations` still holds those that
 * succeeded, to be written back; the rest of the result is then zeroed. */
int esc_resolve(struct esc_program *program, struct esc_resolve_options *options,
		struct esc_result *ret, struct esc_err *err);
