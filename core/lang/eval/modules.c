/* Evaluates an environment: loads each import once, and merges it into its importers. */
#include "core/lang/eval/eval_state.h"
#include "core/lang/schema/schema.h"
#include "core/lang/value/merge.h"

enum {
	SUGGESTIONS_MAX = 20
};

void esc_eval_abort(struct esc_eval_state *eval, int rc, const struct esc_err *cause) {
	if (eval->rc == 0)
		eval->rc = esc_fail(eval->err, rc, "%s", cause->msg);
}

struct esc_buf *esc_eval_scratch(struct esc_eval_state *eval) {
	esc_buf_clear(&eval->scratch);
	return &eval->scratch;
}

static const struct esc_value *named(const struct esc_value_builder *builder, struct esc_str name) {
	const struct esc_member member = { ESC_STR("name"), esc_make_string(builder, name) };
	return esc_make_object(builder, &member, 1);
}

const struct esc_value *esc_scope_context(struct esc_scope *scope) {
	if (!scope->context) {
		const struct esc_value_builder builder = { .arena = scope->eval->arena };
		const struct esc_member names[] = {
			{ ESC_STR("currentEnvironment"), named(&builder, scope->module.name) },
			{ ESC_STR("rootEnvironment"), named(&builder, scope->root_name) },
		};
		const struct esc_value *own = esc_make_object(&builder, names, ESC_COUNT(names));
		scope->context = esc_merge(builder.arena, own, scope->eval->request->context);
	}
	return scope->context;
}

static void load_imports(struct esc_scope *scope) {
	struct esc_arena *arena = scope->eval->arena;
	const struct esc_document *document = scope->module.document;
	size_t count = document->import_count, merged = 0;
	struct esc_member *members = ESC_NEW(arena, struct esc_member, count);
	const struct esc_value **layers = ESC_NEW(arena, const struct esc_value *, count);
	if (!members || !layers)
		return;
	for (size_t i = 0; i < count; i++) {
		const struct esc_import *import = &document->imports[i];
		members[i].key = import->name;
		members[i].value = esc_scope_load(scope, import->name, import->place);
		if (import->merge)
			layers[merged++] = members[i].value;
	}
	scope->base = esc_merge_layers(arena, layers, merged);
	scope->imports = esc_make_object(ESC_BUILDER(arena), members, count);
}

static struct esc_scope *evaluate_module(struct esc_eval_state *eval,
					 const struct esc_scope *importer,
					 const struct esc_module *module) {
	struct esc_scope *scope = ESC_NEW(eval->arena, struct esc_scope, 1);
	if (!scope || esc_map_put(&eval->scopes, module->name, scope) < 0) {
		eval->arena->exhausted = true;
		return NULL;
	}
	bool inherits_root = importer && !esc_str_is(importer->root_name, ESC_UNSAVED_NAME);
	*scope =
		(struct esc_scope){ .eval = eval,
				    .older = eval->newest,
				    .module = *module,
				    .root_name = inherits_root ? importer->root_name : module->name,
				    .depth = importer ? importer->depth + 1 : 0 };
	eval->newest = scope;
	eval->has_private |= module->is_private;

	esc_diagnostics_add_all(eval->diagnostics, &module->document->diagnostics);
	load_imports(scope);
	scope->value = module->document->values ? esc_eval_stack_run(scope) : &esc_failed;
	return scope;
}

static bool load_module(struct esc_scope *importer, struct esc_str name,
			const struct esc_place *place, struct esc_module *ret) {
	struct esc_eval_state *eval = importer->eval;
	const struct esc_loader *loader = &eval->request->loader;
	struct esc_err err = { 0 };
	int rc = loader->load ? loader->load(loader->host, &importer->module, name, ret, &err)
			      : esc_fail(&err, -ENOENT, "there are no other environments");
	ret->name = name;
	const char *reason = err.msg[0] ? err.msg : esc_strerror(rc);
	/* Each case has its own head, since only the head is shown for a private importer. */
	if (rc == -ENOENT)
		esc_error(eval->diagnostics, place, "cannot import a missing environment: %s: %s",
			  ESC_QUOTE(name), reason);
	else if (rc == -EACCES && importer->module.is_private)
		esc_error(eval->diagnostics, place,
			  "cannot import without access; opening this importer names the import, "
			  "whose owner can allow it with `escfs env access regrant`: %s: %s",
			  ESC_QUOTE(name), reason);
	else if (rc == -EACCES)
		esc_error(eval->diagnostics, place, "cannot import without access: %s: %s",
			  ESC_QUOTE(name), reason);
	else if (rc == -EINVAL)
		esc_error(eval->diagnostics, place, "cannot import %s: %s", ESC_QUOTE(name),
			  reason);
	else if (rc < 0)
		esc_eval_abort(eval, rc, &err);
	return rc >= 0;
}

static const struct esc_value *follow_edge(struct esc_scope *importer, struct esc_str name,
					   const struct esc_place *place) {
	struct esc_eval_state *eval = importer->eval;
	const struct esc_scope *scope = esc_map_get(&eval->scopes, name);
	struct esc_module module = { 0 };
	if (scope && !scope->value) {
		esc_error(eval->diagnostics, place, "import cycle: %s is still being evaluated",
			  ESC_QUOTE(name));
		return NULL;
	}
	if (!scope && importer->depth == ESC_IMPORT_DEPTH_MAX) {
		_Static_assert(ESC_IMPORT_DEPTH_MAX == 256,
			       "the number is part of the message's head");
		esc_error(eval->diagnostics, place,
			  "imports are too deep: 256 levels is the limit");
		return NULL;
	}
	/* The loader checks access, so it is called even if another importer has loaded the
	 * module. */
	if (!load_module(importer, name, place, &module))
		return NULL;
	if (!scope)
		scope = evaluate_module(eval, importer, &module);
	return scope ? scope->value : NULL;
}

struct esc_str esc_edge_key(struct esc_arena *arena, const struct esc_module *importer,
			    struct esc_str name) {
	size_t len = sizeof(size_t) + importer->name.len + name.len;
	char *key = esc_arena_chars(arena, len);
	if (!key)
		return ESC_STR("");
	char *at = mempcpy(key, &importer->name.len, sizeof(size_t));
	memcpy(mempcpy(at, importer->name.ptr, importer->name.len), name.ptr, name.len);
	return (struct esc_str){ key, len };
}

const struct esc_value *esc_scope_load(struct esc_scope *importer, struct esc_str name,
				       const struct esc_place *place) {
	struct esc_eval_state *eval = importer->eval;
	struct esc_str edge = esc_edge_key(eval->arena, &importer->module, name);
	if (esc_eval_has_ended(eval))
		return &esc_failed;
	const struct esc_value *value = esc_map_get(&eval->edges, edge);
	if (value)
		return value;
	/* A failure is not cached, so that it is reported at each place that refers to the
	 * import. */
	value = follow_edge(importer, name, place);
	if (value && esc_map_put(&eval->edges, edge, (void *)value) < 0)
		eval->arena->exhausted = true;
	return value ? value : &esc_failed;
}

static void eval_done(struct esc_eval_state *eval) {
	esc_map_done(&eval->scopes);
	esc_map_done(&eval->edges);
	esc_map_done(&eval->calls);
	esc_buf_done(&eval->scratch);
}

/* There is no memory left for a diagnostic, so the place goes in the error. */
static int fail_exhausted(const struct esc_eval_state *eval) {
	int rc = esc_fail_exhausted(eval->err);
	const struct esc_place *place = eval->exhausted_at;
	if (!place)
		return rc;
	return esc_fail(eval->err, rc, "%s at line %u, column %u", ESC_QUOTE(place->source->name),
			place->begin.line, place->begin.column);
}

int esc_evaluate(const struct esc_eval_request *request, struct esc_arena *arena,
		 struct esc_result *ret, struct esc_err *err) {
	struct esc_result result = { .diagnostics.arena = arena };
	ESC_AUTO(eval_done)
	struct esc_eval_state eval = {
		.request = request,
		.arena = arena,
		.diagnostics = &result.diagnostics,
		.result = &result,
		.err = err,
		.suggestions_left = SUGGESTIONS_MAX,
		.validation_steps_left = ESC_VALIDATION_STEPS_MAX,
		.function_bytes_left = ESC_FUNCTION_BYTES_MAX,
	};
	int rc = request->mode == ESC_MODE_ROTATE ? esc_rotations_choose(&eval) : 0;
	if (rc < 0)
		return rc;

	struct esc_module module = request->root;
	if (!module.name.len)
		module.name = ESC_STR(ESC_UNSAVED_NAME);
	const struct esc_scope *root = evaluate_module(&eval, NULL, &module);
	if (eval.rc < 0)
		return eval.rc;
	if (!root || arena->exhausted)
		return fail_exhausted(&eval);

	for (const struct esc_scope *scope = eval.newest; scope; scope = scope->older)
		if (scope->module.is_private)
			esc_diagnostics_withhold(&result.diagnostics,
						 &scope->module.document->source);
	result.value = root->value->kind == ESC_OBJECT ? root->value : &esc_empty_object;
	*ret = result;
	return 0;
}
