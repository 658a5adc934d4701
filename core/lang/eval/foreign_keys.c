/* Tracks which keys of a result a foreign module chose. A trusted module that writes a key itself
 * owns it, wherever the value comes from. One that takes a whole object does not own its keys. */
#include "core/lang/eval/eval_state.h"

static const struct esc_value *with_flags(struct esc_arena *arena, const struct esc_value *value,
					  const struct esc_place *place, unsigned flags) {
	return esc_make_alias(ESC_BUILDER(arena, .place = place, .flags = flags), value);
}

static bool is_top_level(const struct esc_scope *scope, const struct esc_expr *expr) {
	const struct esc_expr *values = scope->module.document->values;
	return values->kind == ESC_EXPR_OBJECT &&
	       (uintptr_t)expr - (uintptr_t)values->operands < values->count * sizeof(*expr);
}

static const struct esc_value *mark_members(struct esc_arena *arena, const struct esc_value *object,
					    const struct esc_place *place) {
	struct esc_member *members = ESC_NEW(arena, struct esc_member, object->count);
	for (size_t i = 0; members && i < object->count; i++) {
		const struct esc_value *member = object->members[i].value;
		members[i].key = object->members[i].key;
		members[i].value =
			member->flags & ESC_FOREIGN
				? member
				: with_flags(arena, member, place, member->flags | ESC_FOREIGN);
	}
	return esc_make_sorted_object(ESC_BUILDER(arena, .place = place, .flags = object->flags),
				      members, object->count, object->rest);
}

/* Whether the keys of a call's result are made from its operands, and not written anywhere. */
static bool computes_keys(const struct esc_expr *expr) {
	return expr->kind == ESC_EXPR_CALL &&
	       (expr->function == ESC_FN_FROM_JSON || expr->function == ESC_FN_OPEN ||
		expr->function == ESC_FN_ROTATE);
}

const struct esc_value *esc_foreign_mark(struct esc_scope *scope, const struct esc_expr *expr,
					 const struct esc_value *const *operands,
					 const struct esc_value *value) {
	struct esc_eval_state *eval = scope->eval;
	bool is_foreign = scope->module.is_foreign;
	if (is_foreign)
		eval->foreign_place = expr->place;
	unsigned added = is_foreign ? ESC_FOREIGN | ESC_HOLDS_FOREIGN : 0;
	for (size_t i = 0; expr->kind == ESC_EXPR_CALL && i < expr->count; i++)
		added |= operands[i]->flags & ESC_HOLDS_FOREIGN;
	if (!added && !(value->flags & ESC_FOREIGN))
		return value;

	if (added && computes_keys(expr) && esc_value_is_container(value))
		value = esc_make_copy(ESC_BUILDER(eval->arena, .place = eval->foreign_place,
						  .flags = ESC_FOREIGN),
				      value);
	/* A foreign module can make a section, such as `files`, of an object that another wrote. */
	else if (is_foreign && value->kind == ESC_OBJECT && is_top_level(scope, expr))
		value = mark_members(eval->arena, value, expr->place);
	return with_flags(eval->arena, value, expr->place, (value->flags & ~ESC_FOREIGN) | added);
}
