/* fn::open and fn::rotate: checks a call, and asks the host whether it has an answer yet. */
#include "core/base/limits.h"
#include "core/lang/edit/rotator_state.h"
#include "core/lang/eval/eval_state.h"
#include "core/lang/schema/schema.h"
#include "core/lang/value/fields.h"
#include "core/lang/value/path.h"

const struct esc_signature *esc_callee_find(struct esc_scope *scope, const struct esc_expr *expr) {
	struct esc_run *run = scope->run;
	const struct esc_provider_host *provider_host = &run->request->provider_host;
	struct esc_signature *signature = ESC_NEW(run->arena, struct esc_signature, 1);
	if (!signature)
		return NULL;
	struct esc_str name = expr->callee->name;
	bool rotator = expr->function == ESC_FN_ROTATE;
	struct esc_err err = { 0 };
	int rc = provider_host->find
			 ? provider_host->find(provider_host->host, name, rotator, signature, &err)
			 : -ENOENT;
	if (rc == -ENOENT)
		esc_error(run->diagnostics, expr->place,
			  rotator ? "unknown rotator %s%s" : "unknown provider %s%s",
			  ESC_QUOTE(name), err.msg);
	else if (rc < 0)
		esc_run_abort(run, rc, &err);
	return rc < 0 ? NULL : signature;
}

static struct esc_str key_of(struct esc_run *run, const struct esc_call *call) {
	struct esc_buf *key = esc_run_scratch(run);
	const struct esc_str texts[] = { call->module->name, call->provider, call->path };
	esc_buf_putc(key, (char)call->operation);
	for (size_t i = 0; i < ESC_COUNT(texts); i++)
		esc_value_write_key(key,
				    &(struct esc_value){ .kind = ESC_STRING, .text = texts[i] });
	esc_value_write_key(key, call->inputs);
	esc_value_write_key(key, call->state);
	return esc_buf_keep(key, run->arena);
}

/* A call and its answer, shared by the expressions that make the same one. */
struct asked {
	struct esc_call call;
	struct esc_answer answer;
};

static const struct asked *ask(const struct esc_application *application,
			       enum esc_operation operation, const struct esc_value *state,
			       struct esc_str path) {
	struct esc_scope *scope = application->scope;
	struct esc_run *run = scope->run;
	struct esc_call call = { .operation = operation,
				 .provider = application->expr->callee->name,
				 .module = &scope->module,
				 .place = application->expr->place,
				 .path = path,
				 .inputs = application->operands[0],
				 .state = state,
				 .context = esc_scope_context(scope),
				 .index = run->result->pending.count };
	call.key = key_of(run, &call);
	struct asked *asked = esc_map_get(&run->calls, call.key);
	if (asked)
		return asked;

	asked = ESC_NEW(run->arena, struct asked, 1);
	if (!asked || run->arena->exhausted || esc_map_put(&run->calls, call.key, asked) < 0) {
		run->arena->exhausted = true;
		return NULL;
	}
	const struct esc_provider_host *provider_host = &run->request->provider_host;
	asked->call = call;
	asked->answer = provider_host->answer(provider_host->host, &asked->call);
	struct esc_calls *pending = &run->result->pending;
	if (!asked->answer.value && !asked->answer.failure)
		ESC_APPEND(run->arena, pending->items, pending->count, &asked->call);
	return asked;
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
static const struct esc_value *accept_answer(const struct esc_application *application,
					     struct esc_answer answer) {
	struct esc_run *run = application->scope->run;
	const struct esc_place *place = application->expr->place;
	if (answer.value)
		return esc_make_copy(
			&(struct esc_value_builder){ .arena = run->arena, .place = place },
			answer.value);
	if (!answer.failure)
		return NULL;
	struct esc_str path =
		esc_document_path_at(application->scope->module.document, place, run->arena);
	esc_error(run->diagnostics, place, "the provider failed: %s at %s: %s",
		  ESC_QUOTE(application->expr->callee->name), ESC_QUOTE(path), answer.failure);
	return NULL;
}

static const struct esc_value *unknown_output(const struct esc_application *application,
					      const struct asked *asked,
					      const struct esc_value *cause) {
	const struct esc_signature *signature = application->signature;
	struct esc_arena *arena = application->scope->run->arena;
	const struct esc_value *unknown = esc_make_unknown(
		&(struct esc_value_builder){ .arena = arena, .place = application->expr->place },
		(struct esc_unknown){ .types = esc_schema_types(signature->outputs),
				      .schema = signature->outputs,
				      .call = asked ? &asked->call : NULL,
				      .cause = cause });
	const struct esc_value *keys = signature->foresee && unknown->flags & ESC_HOLDS_CALL
					       ? signature->foresee(application->operands[0], arena)
					       : NULL;
	return esc_keys_are_certain(keys) ? esc_unknown_outline(arena, unknown, keys) : unknown;
}

static const struct esc_value *open_with(const struct esc_application *application,
					 enum esc_operation operation,
					 const struct esc_value *state) {
	const struct asked *asked = ask(application, operation, state, ESC_STR(""));
	const struct esc_value *value = asked ? accept_answer(application, asked->answer) : NULL;
	if (value && operation == ESC_OPEN_ROTATOR)
		return esc_mark_previous(application->scope->run->arena, value);
	return value ? value : unknown_output(application, asked, NULL);
}

static const struct esc_value *rotate_then_open(const struct esc_application *application,
						struct esc_rotation *rotation) {
	const struct asked *asked =
		ask(application, ESC_ROTATE, application->operands[1], rotation->path);
	if (!asked)
		return &esc_failed;
	rotation->state = accept_answer(application, asked->answer);
	if (rotation->state) {
		rotation->status = ESC_ROTATION_SUCCEEDED;
		return open_with(application, ESC_OPEN_ROTATOR, rotation->state);
	}
	if (asked->answer.failure)
		rotation->status = ESC_ROTATION_FAILED;
	return unknown_output(application, asked, NULL);
}

static bool check_arguments(const struct esc_application *application) {
	struct esc_run *run = application->scope->run;
	const struct esc_signature *signature = application->signature;
	const struct esc_validation validation = { .diagnostics = run->diagnostics,
						   .place = application->expr->place,
						   .budget = &run->validation_steps_left,
						   .hides_keys = esc_may_reveal(
							   application->scope, application->expr) };
	const struct esc_value *inputs = application->operands[0];
	bool valid = esc_expect(application, inputs, ESC_TYPE(ESC_OBJECT)) &&
		     esc_validate(&validation, signature->inputs, inputs);
	if (application->expr->function == ESC_FN_ROTATE &&
	    application->operands[1]->kind != ESC_NULL)
		valid &= esc_validate(&validation, signature->state, application->operands[1]);
	const char *objection = valid && signature->objection ? signature->objection(inputs) : NULL;
	if (objection)
		esc_error(run->diagnostics, application->expr->place, "invalid inputs: %s",
			  objection);
	return valid && !objection;
}

const struct esc_value *esc_callee_apply(const struct esc_application *application) {
	const struct esc_scope *scope = application->scope;
	const struct esc_run *run = scope->run;
	const struct esc_value *all =
		application->signature ? esc_operands_read(application) : NULL;
	if (!all)
		return &esc_failed;
	if (!check_arguments(application) || run->request->mode == ESC_MODE_CHECK)
		return unknown_output(application, NULL, NULL);
	if (all->flags & ESC_HOLDS_UNKNOWN)
		return unknown_output(application, NULL, all);

	const struct esc_expr *expr = application->expr;
	if (expr->function == ESC_FN_OPEN)
		return open_with(application, ESC_OPEN_PROVIDER, &esc_null);
	if (run->by_site && scope->depth == 0 && run->by_site[expr->callee->site])
		return rotate_then_open(application, run->by_site[expr->callee->site]);
	return open_with(application, ESC_OPEN_ROTATOR, application->operands[1]);
}

/* Returns the index of the site at a property path, or -errno. */
static ptrdiff_t find_site(struct esc_run *run, struct esc_str text) {
	struct esc_path path;
	int rc = esc_path_parse(run->arena, text, &path, run->err);
	if (rc < 0)
		return rc;
	struct esc_buf *canonical = esc_run_scratch(run);
	esc_buf_puts(canonical, ESC_VALUES);
	esc_path_write(canonical, path);

	const struct esc_document *document = run->request->root.document;
	const struct esc_rotation_site *site = esc_document_site(document, esc_buf_str(canonical));
	if (!site)
		return esc_fail(run->err, -EINVAL, "there is no fn::rotate at %s", ESC_QUOTE(text));
	return site - document->rotation_sites;
}

int esc_rotations_choose(struct esc_run *run) {
	const struct esc_request *request = run->request;
	const struct esc_document *document = request->root.document;
	struct esc_result *result = run->result;
	size_t sites = document->rotation_site_count;
	result->rotations = ESC_NEW(run->arena, struct esc_rotation, sites);
	run->by_site = ESC_NEW(run->arena, struct esc_rotation *, sites);
	if (!result->rotations || !run->by_site)
		return esc_fail_exhausted(run->err);

	/* A root that cannot be read has no sites. Its own errors are more useful than one about a
	 * path. */
	size_t paths = document->values ? request->rotate_path_count : 0;
	for (size_t i = 0; i < (paths ? paths : sites); i++) {
		ptrdiff_t site = paths ? find_site(run, request->rotate_paths[i]) : (ptrdiff_t)i;
		if (site < 0)
			return (int)site;
		if (run->by_site[site])
			continue;
		run->by_site[site] = &result->rotations[result->rotation_count++];
		run->by_site[site]->path = document->rotation_sites[site].path;
	}
	return document->diagnostics.errors
		       ? 0
		       : esc_write_back_rehearse(document, result->rotations,
						 result->rotation_count, run->err);
}
