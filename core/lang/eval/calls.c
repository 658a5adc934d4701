/* fn::open and fn::rotate: checks a call, and asks the host whether it has an answer yet. */
#include "core/lang/edit/rotator_state.h"
#include "core/lang/eval/eval_state.h"
#include "core/lang/schema/schema.h"
#include "core/lang/value/fields.h"

const struct esc_signature *esc_callee_find(struct esc_scope *scope, const struct esc_expr *expr) {
	struct esc_eval_state *eval = scope->eval;
	const struct esc_provider_host *provider_host = &eval->request->provider_host;
	struct esc_signature *signature = ESC_NEW(eval->arena, struct esc_signature, 1);
	if (!signature)
		return NULL;
	struct esc_str name = expr->callee->name;
	bool rotator = expr->function == ESC_FN_ROTATE;
	struct esc_err err = { 0 };
	int rc = provider_host->find
			 ? provider_host->find(provider_host->host, name, rotator, signature, &err)
			 : -ENOENT;
	if (rc == -ENOENT)
		esc_error(eval->diagnostics, expr->place,
			  rotator ? "unknown rotator %s%s" : "unknown provider %s%s",
			  ESC_QUOTE(name), err.msg);
	else if (rc < 0)
		esc_eval_abort(eval, rc, &err);
	return rc < 0 ? NULL : signature;
}

static struct esc_str key_of(struct esc_eval_state *eval, const struct esc_call *call) {
	struct esc_buf *key = esc_eval_scratch(eval);
	const struct esc_str texts[] = { call->module->name, call->provider, call->path };
	esc_buf_putc(key, (char)call->operation);
	for (size_t i = 0; i < ESC_COUNT(texts); i++)
		esc_value_write_key(key,
				    &(struct esc_value){ .kind = ESC_STRING, .text = texts[i] });
	esc_value_write_key(key, call->inputs);
	esc_value_write_key(key, call->state);
	return esc_buf_to_arena(key, eval->arena);
}

/* A call and its answer, shared by the expressions that make the same one. */
struct cached_call {
	struct esc_call call;
	struct esc_answer answer;
};

static const struct cached_call *find_or_add_call(const struct esc_call_args *args,
						  enum esc_call_kind operation,
						  const struct esc_value *state,
						  struct esc_str path) {
	struct esc_scope *scope = args->scope;
	struct esc_eval_state *eval = scope->eval;
	struct esc_call call = { .operation = operation,
				 .provider = args->expr->callee->name,
				 .module = &scope->module,
				 .place = args->expr->place,
				 .path = path,
				 .inputs = args->operands[0],
				 .state = state,
				 .context = esc_scope_context(scope),
				 .index = eval->result->pending.count };
	call.key = key_of(eval, &call);
	struct cached_call *cached_call = esc_map_get(&eval->calls, call.key);
	if (cached_call)
		return cached_call;

	cached_call = ESC_NEW(eval->arena, struct cached_call, 1);
	if (!cached_call || eval->arena->exhausted ||
	    esc_map_put(&eval->calls, call.key, cached_call) < 0) {
		eval->arena->exhausted = true;
		return NULL;
	}
	const struct esc_provider_host *provider_host = &eval->request->provider_host;
	cached_call->call = call;
	cached_call->answer = provider_host->answer(provider_host->host, &cached_call->call);
	struct esc_calls *pending = &eval->result->pending;
	if (!cached_call->answer.value && !cached_call->answer.failure)
		ESC_APPEND(eval->arena, pending->items, pending->count, &cached_call->call);
	return cached_call;
}

/* Visits each node, since a skipped input lacks ESC_HOLDS_UNKNOWN. */
static bool is_wholly_known(const struct esc_value *value) {
	for (size_t i = 0; esc_value_is_container(value) && i < value->count; i++)
		if (!is_wholly_known(esc_value_child(value, i)))
			return false;
	return value->kind != ESC_UNKNOWN;
}

int esc_provider_result_check(const struct esc_value *reply, struct esc_err *err) {
	if (reply->weight > ESC_REPLY_BYTES_MAX)
		return esc_fail(err, -EINVAL, "the reply is too large: %d MiB is the limit",
				ESC_REPLY_BYTES_MAX / ESC_MIB);
	if (reply->depth > ESC_VALUE_DEPTH_MAX)
		return esc_fail(err, -EINVAL, "the reply is too deep: %d levels is the limit",
				ESC_VALUE_DEPTH_MAX);
	return is_wholly_known(reply) ? 0
				      : esc_fail(err, -EINVAL, "the reply holds an unknown value");
}

/* Copies the answer into a value. NULL if it is pending, or has failed, which is reported. */
static const struct esc_value *accept_answer(const struct esc_call_args *args,
					     struct esc_answer answer) {
	struct esc_eval_state *eval = args->scope->eval;
	const struct esc_place *place = args->expr->place;
	if (answer.value)
		return esc_make_copy(ESC_BUILDER(eval->arena, .place = place), answer.value);
	if (!answer.failure)
		return NULL;
	struct esc_str path =
		esc_document_path_at(args->scope->module.document, place, eval->arena);
	esc_error(eval->diagnostics, place, "the provider failed: %s at %s: %s",
		  ESC_QUOTE(args->expr->callee->name), ESC_QUOTE(path), answer.failure);
	return NULL;
}

static const struct esc_value *unknown_output(const struct esc_call_args *args,
					      const struct cached_call *cached_call,
					      const struct esc_value *cause) {
	const struct esc_signature *signature = args->signature;
	struct esc_arena *arena = args->scope->eval->arena;
	const struct esc_value *unknown = esc_make_unknown(
		ESC_BUILDER(arena, .place = args->expr->place),
		(struct esc_unknown){ .types = esc_schema_types(signature->outputs),
				      .schema = signature->outputs,
				      .call = cached_call ? &cached_call->call : NULL,
				      .cause = cause });
	const struct esc_value *keys = signature->output_shape && unknown->flags & ESC_HOLDS_CALL
					       ? signature->output_shape(args->operands[0], arena)
					       : NULL;
	return esc_keys_are_certain(keys) ? esc_unknown_outline(arena, unknown, keys) : unknown;
}

static const struct esc_value *open_with(const struct esc_call_args *args,
					 enum esc_call_kind operation,
					 const struct esc_value *state) {
	const struct cached_call *cached_call =
		find_or_add_call(args, operation, state, ESC_STR(""));
	const struct esc_value *value =
		cached_call ? accept_answer(args, cached_call->answer) : NULL;
	if (value && operation == ESC_OPEN_ROTATOR)
		return esc_mark_previous(args->scope->eval->arena, value);
	return value ? value : unknown_output(args, cached_call, NULL);
}

static const struct esc_value *rotate_then_open(const struct esc_call_args *args,
						struct esc_rotation *rotation) {
	const struct cached_call *cached_call =
		find_or_add_call(args, ESC_ROTATE, args->operands[1], rotation->path);
	if (!cached_call)
		return &esc_failed;
	rotation->state = accept_answer(args, cached_call->answer);
	if (rotation->state) {
		rotation->status = ESC_ROTATION_SUCCEEDED;
		return open_with(args, ESC_OPEN_ROTATOR, rotation->state);
	}
	if (cached_call->answer.failure)
		rotation->status = ESC_ROTATION_FAILED;
	return unknown_output(args, cached_call, NULL);
}

static bool check_arguments(const struct esc_call_args *args) {
	struct esc_eval_state *eval = args->scope->eval;
	const struct esc_signature *signature = args->signature;
	const struct esc_validation validation = { .diagnostics = eval->diagnostics,
						   .place = args->expr->place,
						   .budget = &eval->validation_steps_left,
						   .hides_keys = esc_may_reveal_private(
							   args->scope, args->expr) };
	const struct esc_value *inputs = args->operands[0];
	bool valid = esc_expect(args, inputs, ESC_TYPE(ESC_OBJECT)) &&
		     esc_validate(&validation, signature->inputs, inputs);
	if (args->expr->function == ESC_FN_ROTATE && args->operands[1]->kind != ESC_NULL)
		valid &= esc_validate(&validation, signature->state, args->operands[1]);
	const char *problem =
		valid && signature->validate_inputs ? signature->validate_inputs(inputs) : NULL;
	if (problem)
		esc_error(eval->diagnostics, args->expr->place, "invalid inputs: %s", problem);
	return valid && !problem;
}

const struct esc_value *esc_callee_apply(const struct esc_call_args *args) {
	const struct esc_scope *scope = args->scope;
	const struct esc_eval_state *eval = scope->eval;
	const struct esc_value *all = args->signature ? esc_operands_read(args) : NULL;
	if (!all)
		return &esc_failed;
	if (!check_arguments(args) || eval->request->mode == ESC_MODE_CHECK)
		return unknown_output(args, NULL, NULL);
	if (all->flags & ESC_HOLDS_UNKNOWN)
		return unknown_output(args, NULL, all);

	const struct esc_expr *expr = args->expr;
	if (expr->function == ESC_FN_OPEN)
		return open_with(args, ESC_OPEN_PROVIDER, &esc_null);
	if (eval->by_site && scope->depth == 0 && eval->by_site[expr->callee->site])
		return rotate_then_open(args, eval->by_site[expr->callee->site]);
	return open_with(args, ESC_OPEN_ROTATOR, args->operands[1]);
}

/* Returns the index of the site at a property path, or -errno. */
static ptrdiff_t find_site(struct esc_eval_state *eval, struct esc_str text) {
	struct esc_path path;
	int rc = esc_path_parse(eval->arena, text, &path, eval->err);
	if (rc < 0)
		return rc;
	struct esc_buf *canonical = esc_eval_scratch(eval);
	esc_buf_puts(canonical, ESC_VALUES);
	esc_path_write(canonical, path);

	const struct esc_document *document = eval->request->root.document;
	const struct esc_rotation_site *site = esc_document_site(document, esc_buf_str(canonical));
	if (!site)
		return esc_fail(eval->err, -EINVAL, "there is no fn::rotate at %s",
				ESC_QUOTE(text));
	return site - document->rotation_sites;
}

int esc_rotations_choose(struct esc_eval_state *eval) {
	const struct esc_eval_request *request = eval->request;
	const struct esc_document *document = request->root.document;
	struct esc_result *result = eval->result;
	size_t sites = document->rotation_site_count;
	result->rotations = ESC_NEW(eval->arena, struct esc_rotation, sites);
	eval->by_site = ESC_NEW(eval->arena, struct esc_rotation *, sites);
	if (!result->rotations || !eval->by_site)
		return esc_fail_exhausted(eval->err);

	/* A root that cannot be read has no sites. Its own errors are more useful than one about a
	 * path. */
	size_t paths = document->values ? request->rotate_path_count : 0;
	for (size_t i = 0; i < (paths ? paths : sites); i++) {
		ptrdiff_t site = paths ? find_site(eval, request->rotate_paths[i]) : (ptrdiff_t)i;
		if (site < 0)
			return (int)site;
		if (eval->by_site[site])
			continue;
		eval->by_site[site] = &result->rotations[result->rotation_count++];
		eval->by_site[site]->path = document->rotation_sites[site].path;
	}
	return document->diagnostics.errors
		       ? 0
		       : esc_write_states_dry_run(document, result->rotations,
						  result->rotation_count, eval->err);
}
