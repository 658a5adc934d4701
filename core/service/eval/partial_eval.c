#include "core/service/eval/partial_eval.h"

#include <stdlib.h>

#include "core/service/eval/provider_error.h"

/* What it takes to make a layer. */
struct plan {
	const struct esc_eval_args *args;
	struct esc_cached *below;
	struct esc_cached *former; /* the layer that it is to replace, held; or NULL */
	struct esc_arena arena;
	struct esc_calls calls;
	struct esc_provider_result **results; /* one for each, or NULL */
	bool was_loaded;
};

static void release_all(struct esc_provider_result **results, size_t count) {
	for (size_t i = 0; results && i < count; i++)
		esc_provider_result_release(&results[i]);
}

static void plan_done(struct plan *plan) {
	release_all(plan->results, plan->calls.count);
	esc_cached_release(&plan->former);
	esc_arena_done(&plan->arena);
}

static void finish(struct esc_cached *item) {
	struct esc_snapshot *layer = item->content;
	release_all(layer->results, layer->answered.count);
	esc_cached_release(&layer->below);
}

static bool serves(const struct esc_snapshot *layer,
		   const struct esc_lease_request *lease_request) {
	for (size_t i = 0; i < layer->answered.count; i++)
		if (!esc_provider_result_serves(layer->results[i], lease_request))
			return false;
	return true;
}

static int run(const struct esc_snapshot *top, bool skips_expired, struct esc_arena *arena,
	       struct esc_result *ret, struct esc_err *err) {
	ESC_AUTO(esc_map_done) struct esc_map answers = { 0 };
	int64_t now = esc_clock_monotonic();
	for (const struct esc_snapshot *layer = top; layer->below; layer = layer->below->content) {
		for (size_t i = 0; i < layer->answered.count; i++) {
			struct esc_provider_result *result = layer->results[i];
			if (skips_expired && esc_provider_result_has_expired(result, now))
				continue;
			if (esc_map_put(&answers, layer->answered.items[i]->key, &result->answer) <
			    0)
				return esc_fail_memory(err);
		}
	}
	return esc_program_run(top->program, &answers, arena, ret, err);
}

static void explain_import(const struct esc_revision *revision, const struct esc_call *call,
			   const char *reason, struct esc_buf *errors) {
	struct esc_provider_error provider_error = { .declarer = *call->module->origin,
						     .provider = call->provider,
						     .reason = reason };
	if (esc_id_eq(&provider_error.declarer.id, &revision->record->id))
		return;
	if (!esc_provider_error_is_for_readers(&provider_error, revision->service,
					       revision->record))
		provider_error.reason = "the mount's log has the reason";
	esc_provider_error_write(errors, &provider_error);
}

/* Returns whether a provider is the cause. Its failure has then been reported already. */
static bool explain_calls(const struct esc_revision *revision, const struct esc_snapshot *layer,
			  struct esc_buf *errors) {
	bool any = false;
	const struct esc_origin *withheld = NULL;
	for (size_t i = 0; i < layer->answered.count; i++) {
		const char *failure = layer->results[i]->answer.failure;
		if (failure)
			explain_import(revision, layer->answered.items[i], failure, errors);
		if (esc_provider_result_has_vendor_text(layer->results[i]))
			withheld = layer->answered.items[i]->module->origin;
		any |= failure != NULL;
	}
	if (withheld)
		esc_provider_error_write_hint(errors, withheld);
	return any;
}

static void evaluate(const struct esc_revision *revision, struct esc_cached *item) {
	struct esc_snapshot *layer = item->content;
	ESC_ARENA(arena);
	struct esc_result result = { 0 };
	struct esc_err err = { 0 };
	int rc = run(layer, false, &arena, &result, &err);
	ESC_BUF(errors);
	if (esc_revision_explain(revision, rc, &result, &errors, &err) == 0) {
		layer->root = result.value;
		esc_arena_adopt(&item->arena, &arena);
		return;
	}
	if (!explain_calls(revision, layer, &errors))
		esc_service_report(revision->service, &err);
	layer->errors = esc_buf_to_arena(&errors, &item->arena);
}

static int load(void *context, struct esc_cached *item, struct esc_err *err) {
	struct plan *plan = context;
	const struct esc_snapshot *below = plan->below->content;
	size_t count = plan->calls.count;
	struct esc_snapshot *layer = ESC_NEW(&item->arena, struct esc_snapshot, 1);
	const struct esc_call **calls = ESC_NEW(&item->arena, const struct esc_call *, count);
	struct esc_provider_result **results =
		ESC_NEW(&item->arena, struct esc_provider_result *, count);
	if (!layer || !calls || !results)
		return esc_fail_memory(err);
	for (size_t i = 0; i < count; i++) {
		calls[i] = plan->calls.items[i];
		results[i] = esc_provider_result_hold(plan->results[i]);
	}
	*layer = (struct esc_snapshot){ .subjects = below->subjects,
					.modified = below->modified,
					.program = below->program,
					.below = esc_cached_hold(plan->below),
					.answered = { calls, count },
					.results = results };
	item->content = layer;
	item->finish = finish;
	evaluate(&plan->args->revision, item);
	plan->was_loaded = true;
	return 0;
}

static const struct esc_provider_result *previous_result(const struct plan *plan, size_t index) {
	const struct esc_snapshot *former = plan->former ? plan->former->content : NULL;
	return former && former->answered.items[index]->place == plan->calls.items[index]->place
		       ? former->results[index]
		       : NULL;
}

/* Starts every call that is due before it gives up on any. */
static int gather_results(struct plan *plan, struct esc_err *err) {
	const struct esc_program *program =
		((const struct esc_snapshot *)plan->below->content)->program;
	plan->results = ESC_NEW(&plan->arena, struct esc_provider_result *, plan->calls.count);
	if (!plan->results)
		return esc_fail_memory(err);
	int outcome = 0;
	for (size_t i = 0; i < plan->calls.count; i++) {
		struct esc_invocation call =
			esc_program_invocation(program, plan->calls.items[i], &plan->arena);
		if (plan->arena.exhausted)
			return esc_fail_memory(err);
		int rc = esc_lease_get(plan->args->revision.service->leases, &call,
				       plan->args->lease_request, previous_result(plan, i),
				       &plan->results[i]);
		if (rc == -ETIME)
			return esc_fail(err, rc,
					"the provider %s of %s gives results that expire before "
					"they can be used",
					ESC_QUOTE_TEXT(call.name), call.declarer.name.text);
		if (rc == -ENOMEM)
			return esc_fail_memory(err);
		outcome = rc < 0 ? rc : outcome;
	}
	return outcome;
}

static int compare_calls(const void *left, const void *right) {
	const struct esc_call *a = *(const void *const *)left, *b = *(const void *const *)right;
	return (a->index > b->index) - (a->index < b->index);
}

/* A layer's key is that of the one below, then the calls' positions. It leaves out their inputs,
 * so that a layer replaces the one that it renews. */
static struct esc_str key_of(struct plan *plan) {
	struct esc_calls calls = plan->calls;
	struct esc_str below = plan->below->key;
	size_t len = below.len + (1 + calls.count) * sizeof(size_t);
	char *key = esc_arena_chars(&plan->arena, len);
	if (!key)
		return ESC_STR("");
	qsort(calls.items, calls.count, sizeof(const struct esc_call *), compare_calls);
	char *at = mempcpy(mempcpy(key, below.ptr, below.len), &calls.count, sizeof(size_t));
	for (size_t i = 0; i < calls.count; i++)
		at = mempcpy(at, &calls.items[i]->index, sizeof(size_t));
	return (struct esc_str){ key, len };
}

static int renew(struct plan *plan, struct esc_str key, struct esc_cached **ret,
		 struct esc_err *err) {
	const struct esc_revision *revision = &plan->args->revision;
	int rc = gather_results(plan, err);
	if (rc < 0)
		return rc;
	/* A layer holds all of these, so no other can come to have their addresses. */
	ESC_BUF(generation);
	esc_buf_printf(&generation, "%p", (void *)plan->below);
	for (size_t i = 0; i < plan->calls.count; i++)
		esc_buf_printf(&generation, "%p", (void *)plan->results[i]);
	if (generation.failed)
		return esc_fail_memory(err);
	struct esc_fetch fetch = { .key = key,
				   .owner = plan->below->owner,
				   .blocking = ESC_BLOCKING,
				   .load = load,
				   .context = plan,
				   .generation = esc_buf_str(&generation) };
	rc = esc_cache_get(&revision->service->cache, &fetch, ret, err);
	if (rc == 0 && plan->was_loaded && plan->args->lease_request->caller)
		esc_service_announce(revision->service, revision->record->name.text);
	return rc;
}

int esc_partial_eval_above(const struct esc_eval_args *args, struct esc_cached *below,
			   const struct esc_value *waiting, struct esc_cached **ret,
			   struct esc_err *err) {
	ESC_AUTO(plan_done) struct plan plan = { .args = args, .below = below };
	if (esc_value_pending_calls(waiting, &plan.arena, &plan.calls) < 0)
		return esc_fail_memory(err);
	if (!plan.calls.count)
		return esc_fail(err, -EIO, "a value is unknown, though it waits for no provider");
	struct esc_str key = key_of(&plan);
	if (plan.arena.exhausted)
		return esc_fail_memory(err);

	*ret = esc_cache_find(&args->revision.service->cache, key);
	const struct esc_snapshot *found = *ret ? (*ret)->content : NULL;
	if (found && found->below == below && serves(found, args->lease_request))
		return 0;
	plan.former = *ret;
	*ret = NULL;
	return args->blocking == ESC_NONBLOCKING ? ESC_WOULD_BLOCK : renew(&plan, key, ret, err);
}

struct esc_cached *esc_partial_eval_bottom(struct esc_cached *layer) {
	for (struct esc_cached *below;
	     (below = ((const struct esc_snapshot *)layer->content)->below);)
		layer = below;
	return layer;
}

int64_t esc_partial_eval_renews(const struct esc_snapshot *layer) {
	int64_t first = INT64_MAX;
	for (; layer->below; layer = layer->below->content) {
		for (size_t i = 0; i < layer->answered.count; i++) {
			int64_t until = layer->results[i]->serves_until;
			first = ESC_MIN(first, until);
		}
	}
	return first;
}

size_t esc_partial_eval_count_expired(const struct esc_snapshot *layer, int64_t *ret_next) {
	int64_t now = esc_clock_monotonic();
	size_t count = 0;
	*ret_next = INT64_MAX;
	for (; layer->below; layer = layer->below->content) {
		for (size_t i = 0; i < layer->answered.count; i++) {
			const struct esc_provider_result *result = layer->results[i];
			if (esc_provider_result_has_expired(result, now))
				count++;
			else if (result->expires)
				*ret_next = ESC_MIN(*ret_next, result->expires);
		}
	}
	return count;
}

const struct esc_value *esc_partial_eval_unexpired(const struct esc_snapshot *layer,
						   struct esc_arena *arena) {
	struct esc_result result = { 0 };
	int rc = run(layer, true, arena, &result, &(struct esc_err){ 0 });
	return rc == 0 && !esc_diagnostics_have_errors(&result.diagnostics) ? result.value
									    : &esc_empty_object;
}

/* A call is the same if its inputs are, or if only a new login has changed them. */
static void void_answer_to(const struct esc_snapshot *layer, const struct esc_call *call) {
	for (; layer->below; layer = layer->below->content)
		for (size_t i = 0; i < layer->answered.count; i++)
			if (layer->answered.items[i]->place == call->place ||
			    esc_str_eq(layer->answered.items[i]->key, call->key))
				layer->results[i]->is_revoked = true;
}

void esc_partial_eval_void_refused(const struct esc_snapshot *layer,
				   const struct esc_snapshot *failed) {
	for (size_t i = 0; i < failed->answered.count; i++)
		if (failed->results[i]->is_refusal)
			void_answer_to(layer, failed->answered.items[i]);
}

struct render_error {
	const struct esc_revision *revision;
	struct esc_cached *below;
	struct esc_err *message;
};

/* The error is cached as a failed layer that answers no call. */
static int load_render_error(void *context, struct esc_cached *item, struct esc_err *err) {
	const struct render_error *render_error = context;
	struct esc_snapshot *layer = ESC_NEW(&item->arena, struct esc_snapshot, 1);
	if (!layer)
		return esc_fail_memory(err);
	ESC_BUF(errors);
	(void)esc_revision_explain(render_error->revision, -EINVAL, NULL, &errors,
				   render_error->message);
	esc_service_report(render_error->revision->service, render_error->message);
	layer->errors = esc_buf_to_arena(&errors, &item->arena);
	layer->below = esc_cached_hold(render_error->below);
	item->content = layer;
	item->finish = finish;
	return 0;
}

int esc_partial_eval_cache_error(struct esc_revision revision, struct esc_cached *below,
				 struct esc_str subject, struct esc_err *message) {
	ESC_BUF(key);
	esc_buf_add(&key, below->key);
	esc_buf_add(&key, subject);
	struct esc_fetch fetch = { .key = esc_buf_str(&key),
				   .owner = below->owner,
				   .blocking = ESC_BLOCKING,
				   .load = load_render_error,
				   .context = &(struct render_error){ .revision = &revision,
								      .below = below,
								      .message = message },
				   .generation = { (const char *)&below->serial,
						   sizeof(below->serial) } };
	ESC_HELD(held);
	int rc = key.failed ? -ENOMEM
			    : esc_cache_get(&revision.service->cache, &fetch, &held,
					    &(struct esc_err){ 0 });
	esc_service_announce(revision.service, revision.record->name.text);
	return rc < 0 ? rc : -EBADMSG;
}

static void explain(void *context, const struct esc_cached *item) {
	const struct esc_snapshot *failed = item->content;
	if (failed->root || !failed->below)
		return;
	for (const struct esc_snapshot *layer = failed; layer->below; layer = layer->below->content)
		if (!serves(layer, &(struct esc_lease_request){ 0 }))
			return;
	struct esc_str so_far = esc_buf_str(context);
	if (esc_str_find(so_far, failed->errors) == so_far.len)
		esc_buf_add(context, failed->errors);
}

void esc_partial_eval_explain(struct esc_revision revision, struct esc_buf *buf) {
	struct esc_revision_key key = esc_revision_key(&revision, ESC_KEY_SNAPSHOT);
	esc_cache_visit(&revision.service->cache, esc_revision_key_bytes(&key), explain, buf);
}
