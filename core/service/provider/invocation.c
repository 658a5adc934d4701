/* Builds the invocation of a pending call, and finds the foreign environments behind it: those
 * that neither root nor the store's owner owns. Plug-ins and loopback are denied to them.
 *
 * A value does not record what it was made from, so this follows the references in a call's
 * arguments through the definitions. An import counts if it sets a path that is referred to, or
 * passes one on, even where the importer sets that path too: fn::final lets the import win. */
#include "core/service/provider/program.h"

#include "core/lang/parse/expr_compare.h"

enum {
	/* After this many steps, every foreign import is assumed to supply an input. */
	STEPS_MAX = 20000
};

struct reference {
	struct esc_module module; /* the module that holds the reference */
	const struct esc_expr *expr;
};

struct search {
	const struct esc_program *program;
	const struct esc_origin *declarer;
	struct esc_arena *arena, scratch;
	struct esc_origins found;
	struct esc_map seen; /* expressions, by their address */
	struct reference *queue;
	size_t queued, steps;
};

static void search_done(struct search *search) {
	esc_map_done(&search->seen);
	esc_arena_done(&search->scratch);
}

static void add_origin(struct search *search, const struct esc_origin *origin) {
	if (!origin || !origin->is_foreign ||
	    (origin != search->declarer && origin->owner == search->declarer->owner))
		return;
	for (size_t i = 0; i < search->found.count; i++)
		if (esc_id_eq(&search->found.items[i].id, &origin->id))
			return;
	ESC_APPEND(search->arena, search->found.items, search->found.count, *origin);
}

static void queue_references(struct search *search, const struct esc_module *module,
			     const struct esc_expr *expr) {
	if (expr->kind == ESC_EXPR_LITERAL)
		return;
	const uintptr_t address = (uintptr_t)expr;
	const struct esc_str key = { (const char *)&address, sizeof(address) };
	if (esc_map_get(&search->seen, key) || ++search->steps > STEPS_MAX)
		return;
	if (esc_map_put(&search->seen, esc_arena_copy(&search->scratch, key), search) < 0)
		search->scratch.exhausted = true;
	if (expr->kind == ESC_EXPR_REFERENCE)
		ESC_APPEND(&search->scratch, search->queue, search->queued,
			   (struct reference){ *module, expr });
	for (size_t i = 0; esc_expr_has_operands(expr) && i < expr->count; i++)
		queue_references(search, module, &expr->operands[i]);
}

static void queue_arguments(struct search *search, const struct esc_call *call,
			    const struct esc_expr *expr) {
	if (expr->kind == ESC_EXPR_CALL && expr->place == call->place)
		queue_references(search, call->module, expr);
	else
		for (size_t i = 0; esc_expr_has_operands(expr) && i < expr->count; i++)
			queue_arguments(search, call, &expr->operands[i]);
}

/* One path, looked up in a definition and in all that it merges. */
struct lookup {
	struct search *search;
	struct esc_path path;
	struct esc_map visited, supplying; /* imports, by name */
};

static void lookup_done(struct lookup *lookup) {
	esc_map_done(&lookup->visited);
	esc_map_done(&lookup->supplying);
}

static bool import_supplies(struct lookup *lookup, const struct esc_module *importer,
			    struct esc_str name);

static bool supplies(struct lookup *lookup, const struct esc_module *module) {
	const struct esc_document *document = module->document;
	const struct esc_expr *expr = esc_reference_target(document, lookup->path);
	bool any = expr != NULL;
	if (expr)
		queue_references(lookup->search, module, expr);
	for (size_t i = 0; i < document->import_count; i++)
		if (document->imports[i].merge)
			any |= import_supplies(lookup, module, document->imports[i].name);
	if (any)
		add_origin(lookup->search, module->origin);
	return any;
}

static bool import_supplies(struct lookup *lookup, const struct esc_module *importer,
			    struct esc_str name) {
	struct search *search = lookup->search;
	struct esc_module module;
	if (++search->steps > STEPS_MAX ||
	    !esc_program_import(search->program, importer, name, &search->scratch, &module))
		return false;
	if (!esc_map_get(&lookup->visited, name) &&
	    (esc_map_put(&lookup->visited, name, lookup) < 0 ||
	     (supplies(lookup, &module) && esc_map_put(&lookup->supplying, name, lookup) < 0)))
		search->scratch.exhausted = true;
	return esc_map_get(&lookup->supplying, name) != NULL;
}

static struct esc_path path_after(struct esc_path path, size_t count) {
	count = ESC_MIN(count, path.count);
	return (struct esc_path){ path.steps + count, path.count - count };
}

static void follow_reference(struct search *search, struct reference reference) {
	const struct esc_module *module = &reference.module;
	const struct esc_path path = reference.expr->path;
	ESC_AUTO(lookup_done) struct lookup lookup = { .search = search, .path = path };
	struct esc_str name;
	if (esc_path_environment(&search->scratch, path, &name)) {
		lookup.path = path_after(path, ESC_ENVIRONMENT_STEPS);
		(void)import_supplies(&lookup, module, name);
	} else if (esc_path_is_in_imports(path)) {
		lookup.path = path_after(path, 2);
		for (size_t i = 0; i < module->document->import_count; i++) {
			name = module->document->imports[i].name;
			if (path.count == 1 || esc_str_eq(path.steps[1].key, name))
				(void)import_supplies(&lookup, module, name);
		}
	} else if (!esc_str_is(path.steps[0].key, ESC_CONTEXT)) {
		(void)supplies(&lookup, module);
	}
}

/* The foreign environments that declare a call or can choose any of its inputs, the declarer first.
 * Imports that have the declarer's owner are left out. */
static struct esc_origins foreign_origins(const struct esc_program *program,
					  const struct esc_call *call, struct esc_arena *arena) {
	ESC_AUTO(search_done)
	struct search search = { .program = program,
				 .declarer = call->module->origin,
				 .arena = arena };
	add_origin(&search, search.declarer);
	if (!search.declarer || !program->foreign_imports.count)
		return search.found;
	queue_arguments(&search, call, call->module->document->values);
	for (size_t i = 0; i < search.queued && search.steps <= STEPS_MAX; i++)
		follow_reference(&search, search.queue[i]);
	if (search.steps > STEPS_MAX || search.scratch.exhausted)
		for (size_t i = 0; i < program->foreign_imports.count; i++)
			add_origin(&search, &program->foreign_imports.items[i]);
	return search.found;
}

static struct esc_origin origin_of(const struct esc_module *module) {
	return module->origin ? *module->origin : (struct esc_origin){ 0 };
}

struct esc_invocation esc_program_invocation(const struct esc_program *program,
					     const struct esc_call *call, struct esc_arena *arena) {
	struct esc_invocation invocation = {
		.inputs = call->inputs,
		.state = call->state,
		.declarer = origin_of(call->module),
		.foreign = foreign_origins(program, call, arena),
		.context = call->context,
		.root = origin_of(&program->request.root),
		.setup = program->providers.setup,
	};
	invocation.provider = esc_program_provider(program, call, &invocation.name);
	return invocation;
}
