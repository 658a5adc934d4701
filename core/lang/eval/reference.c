/* Follows a path: first through literals, which need not be evaluated, and then through values. */
#include "core/lang/eval/eval_state.h"
#include "core/lang/value/merge.h"

struct walk {
	struct esc_scope *scope;
	const struct esc_expr *reference;
	size_t next; /* the step to take */
};

bool esc_may_reveal_private(const struct esc_scope *scope, const struct esc_expr *expr) {
	if (!scope->eval->has_private || expr->kind == ESC_EXPR_LITERAL)
		return false;
	if (expr->kind == ESC_EXPR_REFERENCE) {
		struct esc_str first = expr->path.steps[0].key;
		return scope->depth > 0 || esc_str_is(first, ESC_IMPORTS) ||
		       esc_str_is(first, ESC_ENVIRONMENTS);
	}
	for (size_t i = 0; i < expr->count; i++)
		if (esc_may_reveal_private(scope, &expr->operands[i]))
			return true;
	return false;
}

static struct esc_step next_step(const struct walk *walk) {
	return walk->reference->path.steps[walk->next];
}

static bool has_steps(const struct walk *walk) {
	return walk->next < walk->reference->path.count;
}

/* For messages: the steps taken so far. */
static struct esc_str path_so_far(const struct walk *walk) {
	struct esc_buf *text = esc_eval_scratch(walk->scope->eval);
	for (size_t i = 0; i < walk->next; i++)
		esc_step_write(text, walk->reference->path.steps[i]);
	return walk->next ? esc_buf_str(text) : ESC_STR(ESC_VALUES);
}

/* Either of the literal and the object may be NULL. */
static struct esc_suggestion suggest_key(const struct walk *walk, const struct esc_expr *literal,
					 const struct esc_value *object) {
	struct esc_eval_state *eval = walk->scope->eval;
	struct esc_suggestion suggestion = { .typed = next_step(walk).key };
	if (!eval->suggestions_left)
		return suggestion;
	eval->suggestions_left--;

	for (size_t i = 0; literal && i < literal->count; i++)
		esc_suggestion_offer(&suggestion, literal->keys[i]);
	if (object && object->kind == ESC_OBJECT && !(object->flags & ESC_HIDES_KEYS) &&
	    !esc_may_reveal_private(walk->scope, walk->reference))
		for (size_t i = 0; i < object->count; i++)
			esc_suggestion_offer(&suggestion, object->members[i].key);
	return suggestion;
}

static const struct esc_value *fail_key(const struct walk *walk, const struct esc_expr *literal,
					const struct esc_value *object) {
	struct esc_suggestion suggestion = suggest_key(walk, literal, object);
	esc_error(walk->scope->eval->diagnostics, walk->reference->place, "unknown key %s in %s%s",
		  ESC_QUOTE(next_step(walk).key), ESC_QUOTE(path_so_far(walk)),
		  ESC_HINT(&suggestion));
	return &esc_failed;
}

/* Reports a step that fails for any reason but a missing key. */
static const struct esc_value *fail_step(const struct walk *walk, unsigned types) {
	struct esc_diagnostics *diagnostics = walk->scope->eval->diagnostics;
	const struct esc_place *place = walk->reference->place;
	struct esc_step step = next_step(walk);
	struct esc_quoted path = esc_quote(path_so_far(walk));
	if (step.key.ptr)
		esc_error(diagnostics, place, "not an object: %s is %s%s", path.text,
			  ESC_TYPES_NAME(types),
			  types == ESC_TYPE(ESC_ARRAY) ? "; write an index as [0]" : "");
	else if (types & ESC_TYPE(ESC_ARRAY))
		esc_error(diagnostics, place, "index out of range: %s has no item %zu", path.text,
			  step.index);
	else
		esc_error(diagnostics, place, "not an array: %s is %s", path.text,
			  ESC_TYPES_NAME(types));
	return &esc_failed;
}

static const struct esc_value *take_step(const struct walk *walk, const struct esc_value *value) {
	struct esc_arena *arena = walk->scope->eval->arena;
	struct esc_step step = next_step(walk);
	const struct esc_value *missing = esc_missing_previous(value, step);
	if (missing)
		return missing;
	if (step.key.ptr)
		return esc_member_base(arena, value, step.key);
	if (value->kind == ESC_UNKNOWN)
		return esc_unknown_item(arena, value, step.index);
	return value->kind == ESC_ARRAY && step.index < value->count ? value->items[step.index]
								     : NULL;
}

static const struct esc_value *walk_value(struct walk *walk, const struct esc_value *value) {
	for (; has_steps(walk); walk->next++) {
		const struct esc_value *part = take_step(walk, value);
		unsigned types = esc_value_types(value);
		if (!part && next_step(walk).key.ptr && types & ESC_TYPE(ESC_OBJECT))
			return fail_key(walk, NULL, value);
		if (!part)
			return fail_step(walk, types);
		value = part;
	}
	if (value->flags & ESC_FOREIGN)
		walk->scope->eval->foreign_place = value->place;
	const struct esc_value_builder builder = { .arena = walk->scope->eval->arena,
						   .place = walk->reference->place,
						   .flags = value->flags };
	return esc_make_alias(&builder, value);
}

static const struct esc_value *walk_literals(struct walk *walk) {
	struct esc_scope *scope = walk->scope;
	const struct esc_expr *expr = scope->module.document->values;
	const struct esc_value *base = scope->base;
	for (; has_steps(walk) && !(base && esc_base_is_final(base)); walk->next++) {
		struct esc_step step = next_step(walk);
		if (expr->kind == ESC_EXPR_ARRAY) {
			if (step.key.ptr || step.index >= expr->count)
				return fail_step(walk, ESC_TYPE(ESC_ARRAY));
			expr = &expr->operands[step.index];
			base = NULL;
			continue;
		}
		if (expr->kind != ESC_EXPR_OBJECT)
			break;
		if (!step.key.ptr)
			return fail_step(walk, ESC_TYPE(ESC_OBJECT));

		const struct esc_expr *member = esc_expr_member(expr, step.key);
		const struct esc_value *inherited =
			esc_member_base(scope->eval->arena, base, step.key);
		if (!member && !inherited)
			return fail_key(walk, expr, base);
		if (!member) {
			walk->next++;
			return walk_value(walk, inherited);
		}
		expr = member;
		base = inherited;
	}
	const struct esc_value *value = esc_eval_stack_need(scope, expr, base);
	return value ? walk_value(walk, value) : NULL;
}

static const struct esc_value *walk_environment(struct walk *walk) {
	struct esc_eval_state *eval = walk->scope->eval;
	const struct esc_expr *reference = walk->reference;
	struct esc_str name;
	if (!esc_path_environment(eval->arena, reference->path, &name)) {
		esc_error(eval->diagnostics, reference->place,
			  "name an environment, as in ${environments.PROJECT.NAME}");
		return &esc_failed;
	}
	walk->next = ESC_ENVIRONMENT_STEPS;
	return walk_value(walk, esc_scope_load(walk->scope, name, reference->place));
}

static const struct esc_value *walk_context(struct walk *walk) {
	struct esc_eval_state *eval = walk->scope->eval;
	eval->result->reads_context |=
		!has_steps(walk) || esc_value_member(eval->request->context, next_step(walk).key);
	return walk_value(walk, esc_scope_context(walk->scope));
}

const struct esc_value *esc_reference_follow(struct esc_scope *scope, const struct esc_expr *expr) {
	struct walk walk = { .scope = scope, .reference = expr, .next = 1 };
	struct esc_str first = expr->path.steps[0].key;
	if (esc_str_is(first, ESC_ENVIRONMENTS))
		return walk_environment(&walk);
	if (esc_str_is(first, ESC_IMPORTS))
		return walk_value(&walk, scope->imports);
	if (esc_str_is(first, ESC_CONTEXT))
		return walk_context(&walk);
	return walk_literals(&(struct walk){ .scope = scope, .reference = expr });
}
