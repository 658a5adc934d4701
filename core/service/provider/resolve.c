#include "core/service/provider/resolve.h"

/* What lasts from one round of evaluation to the next. */
struct resolver {
	struct esc_program *program;
	struct esc_resolve_options *options;
	struct esc_leases *own_leases;
	struct esc_lease_request lease_request;
	struct esc_map answers;       /* by the key of the call */
	struct esc_rotation *rotated; /* those that have succeeded */
	size_t rotated_count;
	struct esc_provider_result
		*first_to_expire; /* the answer that expires first, held; or NULL */
	bool has_refused_login, has_restarted;
};

static void resolver_done(struct resolver *resolver) {
	esc_provider_result_release(&resolver->first_to_expire);
	esc_leases_free(&resolver->own_leases);
	esc_map_done(&resolver->answers);
}

static int keep_answer(struct resolver *resolver, const struct esc_call *call,
		       struct esc_answer answer, struct esc_err *err) {
	struct esc_arena *arena = resolver->program->arena;
	struct esc_resolve_options *options = resolver->options;
	struct esc_answer *kept = ESC_NEW(arena, struct esc_answer, 1);
	if (!kept)
		return esc_fail_exhausted(err);
	if (!answer.failure) {
		kept->value =
			esc_make_copy(&(struct esc_value_builder){ .arena = arena }, answer.value);
	} else {
		struct esc_provider_error provider_error = { .provider = esc_arena_copy(
								     arena, call->provider) };
		if (call->module->origin)
			provider_error.declarer = *call->module->origin;
		kept->failure = esc_arena_strdup(arena, answer.failure);
		provider_error.reason = kept->failure;
		ESC_APPEND(arena, options->provider_errors, options->provider_error_count,
			   provider_error);
	}
	if (call->operation == ESC_ROTATE && kept->value && !arena->exhausted)
		ESC_APPEND(arena, resolver->rotated, resolver->rotated_count,
			   (struct esc_rotation){ .path = call->path,
						  .status = ESC_ROTATION_SUCCEEDED,
						  .state = kept->value });
	struct esc_str key = esc_arena_copy(arena, call->key);
	return arena->exhausted || esc_map_put(&resolver->answers, key, kept) < 0
		       ? esc_fail_exhausted(err)
		       : 0;
}

static int rotate(struct resolver *resolver, const struct esc_call *call, struct esc_err *err) {
	const struct esc_resolve_options *options = resolver->options;
	ESC_ARENA(scratch);
	struct esc_invocation invocation =
		esc_program_invocation(resolver->program, call, &scratch);
	if (scratch.exhausted)
		return esc_fail_memory(err);
	invocation.arena = &scratch;
	struct esc_err cause = { 0 };
	int rc = options->rotate
			 ? options->rotate(options->context, call->path, &invocation, &cause)
			 : esc_provider_invoke(invocation.provider->rotate, &invocation, &cause);
	return keep_answer(resolver, call,
			   rc < 0 ? (struct esc_answer){ .failure = cause.msg }
				  : (struct esc_answer){ invocation.value },
			   err);
}

/* Returns 1 if the call is still running. */
static int get_answer(struct resolver *resolver, struct esc_leases *leases,
		      const struct esc_call *call, struct esc_err *err) {
	if (esc_map_get(&resolver->answers, call->key))
		return 0;
	if (call->operation == ESC_ROTATE)
		return rotate(resolver, call, err);
	ESC_PROVIDER_RESULT(result);
	ESC_ARENA(scratch);
	struct esc_invocation invocation =
		esc_program_invocation(resolver->program, call, &scratch);
	if (scratch.exhausted)
		return esc_fail_memory(err);
	int rc = esc_lease_get(leases, &invocation, &resolver->lease_request, NULL, &result);
	if (rc != 0)
		return rc == ESC_PENDING
			       ? 1
			       : esc_fail(err, rc, "cannot call a provider: %s", esc_strerror(rc));
	if (result->expires &&
	    (!resolver->first_to_expire || result->expires < resolver->first_to_expire->expires)) {
		esc_provider_result_release(&resolver->first_to_expire);
		resolver->first_to_expire = esc_provider_result_hold(result);
		resolver->options->expires = result->expires_at;
	}
	struct esc_answer answer = result->answer;
	if (answer.failure && !resolver->options->leases)
		answer.failure = result->full_reason;
	else if (answer.failure && resolver->options->reason)
		answer.failure = resolver->options->reason(result, &invocation.declarer,
							   esc_leases_service(leases),
							   resolver->lease_request.caller);
	resolver->has_refused_login |= result->expired_login;
	return keep_answer(resolver, call, answer, err);
}

static int run_calls(struct resolver *resolver, struct esc_calls calls, struct esc_err *err) {
	if (!resolver->options->leases && !resolver->own_leases)
		resolver->own_leases = esc_leases_new((struct esc_lease_policy){ 0 },
						      (struct esc_lease_hooks){ 0 });
	struct esc_leases *leases =
		resolver->options->leases ? resolver->options->leases : resolver->own_leases;
	if (!leases)
		return esc_fail_memory(err);
	for (;;) {
		uint64_t ended = esc_leases_ended(leases);
		bool running = false;
		for (size_t i = 0; i < calls.count; i++) {
			int rc = get_answer(resolver, leases, calls.items[i], err);
			if (rc < 0)
				return rc;
			running |= rc;
		}
		if (!running)
			return 0;
		esc_leases_wait(leases, ended);
	}
}

static int needed_calls(const struct resolver *resolver, const struct esc_result *result,
			struct esc_arena *arena, struct esc_calls *ret) {
	*ret = result->pending;
	if (!resolver->options->wanted.count)
		return 0;
	const struct esc_value *wanted =
		esc_path_lookup(result->value, resolver->options->wanted, NULL);
	*ret = (struct esc_calls){ 0 };
	return esc_diagnostics_have_errors(&result->diagnostics)
		       ? 0
		       : esc_value_pending_calls(wanted, arena, ret);
}

/* The last round may have met a limit before it reached a rotator that has already run. */
static void keep_rotations(const struct resolver *resolver, const struct esc_result *result) {
	for (size_t i = 0; i < result->rotation_count; i++) {
		struct esc_rotation *rotation = &result->rotations[i];
		for (size_t j = 0; !rotation->state && j < resolver->rotated_count; j++)
			if (esc_str_eq(rotation->path, resolver->rotated[j].path))
				*rotation = resolver->rotated[j];
	}
}

/* Forgets the answers, once, if one of them was a reused login that has since been refused. */
static void restart_after_refused_login(struct resolver *resolver) {
	if (!resolver->has_refused_login || resolver->has_restarted ||
	    resolver->program->request.mode == ESC_MODE_ROTATE)
		return;
	resolver->has_restarted = true;
	resolver->options->provider_error_count = 0;
	resolver->options->provider_errors = NULL;
	resolver->options->expires = 0;
	esc_provider_result_release(&resolver->first_to_expire);
	esc_map_done(&resolver->answers);
	resolver->answers = (struct esc_map){ 0 };
}

/* Each round has an arena of its own, and only the last is kept. Returns 1 if another is needed. */
static int run_round(struct resolver *resolver, struct esc_result *ret, struct esc_err *err) {
	struct esc_arena *arena = resolver->program->arena;
	ESC_ARENA(round);
	struct esc_result result;
	struct esc_calls calls;
	int rc = esc_program_run(resolver->program, &resolver->answers, &round, &result, err);
	if (rc != 0)
		return rc;
	if (needed_calls(resolver, &result, &round, &calls) < 0)
		return esc_fail_exhausted(err);
	if (calls.count) {
		rc = run_calls(resolver, calls, err);
		restart_after_refused_login(resolver);
		return rc < 0 ? rc : 1;
	}

	if (resolver->first_to_expire && resolver->program->request.mode == ESC_MODE_OPEN &&
	    esc_provider_result_has_expired(resolver->first_to_expire, esc_clock_monotonic()))
		return esc_fail(err, -ETIME,
				"a credential expired while other providers were running; give it "
				"a longer life");
	esc_arena_adopt(arena, &round);
	if (arena->exhausted)
		return esc_fail_exhausted(err);
	keep_rotations(resolver, &result);
	*ret = result;
	ret->diagnostics.arena = arena;
	return 0;
}

int esc_resolve(struct esc_program *program, struct esc_resolve_options *options,
		struct esc_result *ret, struct esc_err *err) {
	ESC_AUTO(resolver_done)
	struct resolver resolver = { .program = program,
				     .options = options,
				     .lease_request = { .caller = options->caller,
							.since = esc_clock_monotonic() } };
	int rc = 1;
	while (rc > 0)
		rc = run_round(&resolver, ret, err);
	if (rc < 0)
		*ret = (struct esc_result){ .rotations = resolver.rotated,
					    .rotation_count = resolver.rotated_count };
	return rc;
}
