#include "core/service/provider/program.h"

struct run {
	struct esc_program *program;
	const struct esc_map *answers;
};

struct edge {
	int rc;
	struct esc_module module;
	const char *message;
};

struct callee {
	const char *name;
	const struct esc_provider *provider;
	struct esc_signature signature;
};

static int fail_frozen(struct esc_err *err) {
	return esc_fail(err, -EPROTO, "the definition needs more than it did when it was read");
}

static int remember(struct esc_program *program, struct esc_map *map, struct esc_str key,
		    void *item, struct esc_err *err) {
	key = esc_arena_copy(program->arena, key);
	return program->arena->exhausted || esc_map_put(map, key, item) < 0
		       ? esc_fail_exhausted(err)
		       : 0;
}

static int load(void *host, const struct esc_module *importer, struct esc_str name,
		struct esc_module *ret, struct esc_err *err) {
	struct esc_program *program = ((struct run *)host)->program;
	const struct esc_loader *loader = &program->request.loader;
	ESC_ARENA(scratch);
	struct esc_str key = esc_edge_key(&scratch, importer, name);
	struct edge *edge = esc_map_get(&program->edges, key);
	if (!edge) {
		if (!program->arena)
			return fail_frozen(err);
		edge = ESC_NEW(program->arena, struct edge, 1);
		if (!edge || scratch.exhausted)
			return esc_fail_exhausted(err);
		struct esc_err cause = { 0 };
		edge->rc = loader->load(loader->host, importer, name, &edge->module, &cause);
		edge->message = esc_arena_strdup(program->arena, cause.msg);
		if (edge->rc >= 0 && edge->module.origin && edge->module.origin->is_foreign)
			ESC_APPEND(program->arena, program->foreign_imports.items,
				   program->foreign_imports.count, *edge->module.origin);
		int rc = remember(program, &program->edges, key, edge, err);
		if (rc < 0)
			return rc;
	}
	if (edge->rc < 0)
		return esc_fail(err, edge->rc, "%s", edge->message);
	*ret = edge->module;
	return 0;
}

bool esc_program_import(const struct esc_program *program, const struct esc_module *importer,
			struct esc_str name, struct esc_arena *scratch, struct esc_module *ret) {
	const struct edge *edge =
		esc_map_get(&program->edges, esc_edge_key(scratch, importer, name));
	if (!edge || edge->rc < 0)
		return false;
	*ret = edge->module;
	ret->name = name;
	return true;
}

static int find(void *host, struct esc_str name, bool rotator, struct esc_signature *ret,
		struct esc_err *err) {
	struct esc_program *program = ((struct run *)host)->program;
	struct callee *callee = esc_map_get(&program->callees[rotator], name);
	if (!callee) {
		if (!program->arena)
			return fail_frozen(err);
		callee = ESC_NEW(program->arena, struct callee, 1);
		if (!callee)
			return esc_fail_exhausted(err);
		callee->name = esc_arena_copy(program->arena, name).ptr;
		int rc = esc_provider_find(&program->providers, name, rotator, &callee->provider,
					   err);
		program->lacks_provider |= rc == -ENOENT;
		if (rc == 0)
			rc = esc_provider_signature(callee->provider, program->arena,
						    &callee->signature, err);
		if (rc == 0)
			rc = remember(program, &program->callees[rotator], name, callee, err);
		if (rc != 0)
			return rc;
	}
	*ret = callee->signature;
	return 0;
}

static const struct callee *callee_of(const struct esc_program *program,
				      const struct esc_call *call) {
	return esc_map_get(&program->callees[call->operation != ESC_OPEN_PROVIDER], call->provider);
}

static struct esc_answer answer(void *host, const struct esc_call *call) {
	const struct run *run = host;
	if (call->operation == ESC_OPEN_ROTATOR && !callee_of(run->program, call)->provider->open)
		return (struct esc_answer){ call->state->kind == ESC_NULL ? &esc_empty_object
									  : call->state };
	const struct esc_answer *known = esc_map_get(run->answers, call->key);
	return known ? *known : (struct esc_answer){ 0 };
}

static void take_shortcut(const struct esc_shortcut *shortcut, const struct esc_map *answers,
			  struct esc_arena *arena, struct esc_result *ret) {
	const struct esc_answer *known = esc_map_get(answers, shortcut->call->key);
	*ret = (struct esc_result){ .value =
					    known && known->value ? known->value : shortcut->before,
				    .diagnostics = { .arena = arena } };
	if (known && known->failure)
		esc_error(&ret->diagnostics, shortcut->call->place, "%s", known->failure);
}

int esc_program_run(struct esc_program *program, const struct esc_map *answers,
		    struct esc_arena *arena, struct esc_result *ret, struct esc_err *err) {
	if (program->shortcut.call) {
		take_shortcut(&program->shortcut, answers, arena, ret);
		return 0;
	}
	struct run run = { program, answers };
	struct esc_eval_request request = program->request;
	request.provider_host =
		(struct esc_provider_host){ .host = &run, .find = find, .answer = answer };
	if (request.loader.load || !program->arena)
		request.loader = (struct esc_loader){ &run, load };
	return esc_evaluate(&request, arena, ret, err);
}

const struct esc_provider *esc_program_provider(const struct esc_program *program,
						const struct esc_call *call,
						const char **ret_name) {
	const struct esc_provider *only = program->shortcut.provider;
	*ret_name = only ? only->name : callee_of(program, call)->name;
	return only ? only : callee_of(program, call)->provider;
}

void esc_program_done(struct esc_program *program) {
	esc_map_done(&program->edges);
	for (size_t i = 0; i < ESC_COUNT(program->callees); i++)
		esc_map_done(&program->callees[i]);
}
