#include "core/lang/parse/expr_compare.h"

bool esc_expr_is_rotator(const struct esc_expr *expr) {
	return expr->kind == ESC_EXPR_CALL && expr->function == ESC_FN_ROTATE;
}

bool esc_expr_has_operands(const struct esc_expr *expr) {
	return expr->kind != ESC_EXPR_LITERAL && expr->kind != ESC_EXPR_REFERENCE;
}

size_t esc_expr_input_count(const struct esc_expr *expr) {
	if (!esc_expr_has_operands(expr))
		return 0;
	return esc_expr_is_rotator(expr) ? 1 : expr->count;
}

static bool is_same_path(struct esc_path a, struct esc_path b) {
	bool same = a.count == b.count;
	for (size_t i = 0; same && i < a.count; i++)
		same = a.steps[i].key.ptr
			       ? b.steps[i].key.ptr && esc_str_eq(a.steps[i].key, b.steps[i].key)
			       : !b.steps[i].key.ptr && a.steps[i].index == b.steps[i].index;
	return same;
}

bool esc_expr_is_same_call(const struct esc_expr *a, const struct esc_expr *b) {
	if (a->kind != ESC_EXPR_CALL || b->kind != ESC_EXPR_CALL || a->function != b->function ||
	    a->count != b->count)
		return false;
	return (a->function != ESC_FN_OPEN && a->function != ESC_FN_ROTATE) ||
	       esc_str_eq(a->callee->name, b->callee->name);
}

bool esc_expr_is_same(const struct esc_expr *a, const struct esc_expr *b) {
	if (!a || !b || a->kind != b->kind)
		return a == b;
	if (a->kind == ESC_EXPR_LITERAL)
		return esc_value_compare(a->value, b->value) == 0;
	if (a->kind == ESC_EXPR_REFERENCE)
		return is_same_path(a->path, b->path);
	bool same = a->kind == ESC_EXPR_CALL ? esc_expr_is_same_call(a, b) : a->count == b->count;
	for (size_t i = 0; same && i < esc_expr_input_count(a); i++)
		same = (a->kind != ESC_EXPR_OBJECT || esc_str_eq(a->keys[i], b->keys[i])) &&
		       esc_expr_is_same(&a->operands[i], &b->operands[i]);
	return same;
}

const struct esc_expr *esc_reference_target(const struct esc_document *document,
					    struct esc_path path) {
	const struct esc_expr *expr = document->values;
	for (size_t i = 0;
	     expr && i < path.count && expr->kind == ESC_EXPR_OBJECT && path.steps[i].key.ptr; i++)
		expr = esc_expr_member(expr, path.steps[i].key);
	return expr;
}

bool esc_has_same_imports(const struct esc_comparison *cmp) {
	bool same = cmp->earlier->import_count == cmp->latest->import_count;
	for (size_t i = 0; same && i < cmp->earlier->import_count; i++)
		same = esc_str_eq(cmp->earlier->imports[i].name, cmp->latest->imports[i].name) &&
		       cmp->earlier->imports[i].merge == cmp->latest->imports[i].merge;
	return same;
}

static bool is_same_target(const struct esc_comparison *cmp, struct esc_path path) {
	if (esc_str_is_among(path.steps[0].key, ESC_ENVIRONMENTS " " ESC_CONTEXT " " ESC_IMPORTS))
		return true;
	const struct esc_expr *target = esc_reference_target(cmp->earlier, path);
	return esc_expr_is_same(target, esc_reference_target(cmp->latest, path)) &&
	       (target || esc_has_same_imports(cmp));
}

/* Uses a work list instead of recursion, since references can make a long chain. */
bool esc_has_same_inputs(const struct esc_comparison *cmp, const struct esc_expr *earlier,
			 const struct esc_expr *latest) {
	if (!esc_expr_is_same(earlier, latest))
		return false;
	ESC_ARENA(arena);
	bool *is_seen = ESC_NEW(&arena, bool, cmp->earlier->expr_count);
	const struct esc_expr **todo = NULL;
	size_t count = 0;
	ESC_APPEND(&arena, todo, count, earlier);
	for (size_t next = 0; is_seen && next < count; next++) {
		const struct esc_expr *expr = todo[next];
		if (!expr || is_seen[expr->id])
			continue;
		is_seen[expr->id] = true;
		if (expr->kind == ESC_EXPR_REFERENCE && !is_same_target(cmp, expr->path))
			return false;
		if (expr->kind == ESC_EXPR_REFERENCE)
			ESC_APPEND(&arena, todo, count,
				   esc_reference_target(cmp->earlier, expr->path));
		for (size_t i = 0; i < esc_expr_input_count(expr); i++)
			ESC_APPEND(&arena, todo, count, &expr->operands[i]);
	}
	cmp->arena->exhausted |= arena.exhausted;
	return !arena.exhausted;
}
