/* Evaluates each expression once, on demand. The stack is explicit, since a chain of references can
 * be as long as a document. */
#include "core/lang/eval/eval_state.h"
#include "core/lang/schema/schema.h"
#include "core/lang/value/merge.h"

struct esc_frame {
	struct esc_frame *below;
	const struct esc_expr *expr;
	const struct esc_value *base;
	const struct esc_value **operands;
	size_t done; /* how many operands have their values */
	const struct esc_signature *signature;
	const struct esc_schema
		*inputs; /* if this is part of inputs whose rotate-only parts are skipped */
};

/* A marker in the slot of an expression that is on the stack, to detect cycles. */
static const struct esc_value in_progress;

/* The value of a skipped rotate-only input. It lacks ESC_HOLDS_UNKNOWN, so that it delays no
 * call. */
static const struct esc_value skipped = {
	.kind = ESC_UNKNOWN, .unknown = &(const struct esc_unknown){ .types = ESC_ANY_TYPE }
};

bool esc_base_is_final(const struct esc_value *base) {
	const unsigned may_turn_final = ESC_HOLDS_FINAL | ESC_HOLDS_CALL;
	return base->flags & ESC_FINAL ||
	       (base->kind == ESC_UNKNOWN && (base->flags & may_turn_final) == may_turn_final);
}

static const struct esc_value *need(struct esc_scope *scope, const struct esc_expr *expr,
				    const struct esc_value *base, const struct esc_schema *inputs) {
	struct esc_eval_state *eval = scope->eval;
	const struct esc_value **slot = &scope->slots[expr->id];
	if (*slot == &in_progress) {
		esc_error(
			eval->diagnostics, expr->place, "reference cycle: %s",
			base && expr->kind != ESC_EXPR_OBJECT
				? "this needs its own value; the inherited one is under ${imports}"
				: "this needs its own value");
		return &esc_failed;
	}
	if (*slot)
		return *slot;
	if (base && esc_base_is_final(base)) {
		if (base->flags & ESC_FINAL)
			esc_warn(eval->diagnostics, expr->place,
				 "this is ignored, because the inherited value is final");
		return *slot = base;
	}
	if (expr->kind == ESC_EXPR_LITERAL)
		return scope->module.is_foreign
			       ? *slot = esc_foreign_mark(scope, expr, NULL, expr->value)
			       : expr->value;

	struct esc_frame *frame = eval->spare;
	if (frame)
		eval->spare = frame->below;
	else
		frame = ESC_NEW(eval->arena, struct esc_frame, 1);
	if (!frame)
		return &esc_failed;
	*frame = (struct esc_frame){
		.below = scope->top, .expr = expr, .base = base, .inputs = inputs
	};
	scope->top = frame;
	*slot = &in_progress;
	return NULL;
}

const struct esc_value *esc_eval_stack_need(struct esc_scope *scope, const struct esc_expr *expr,
					    const struct esc_value *base) {
	return need(scope, expr, base, NULL);
}

static bool has_callee(const struct esc_expr *expr) {
	return expr->kind == ESC_EXPR_CALL &&
	       (expr->function == ESC_FN_OPEN || expr->function == ESC_FN_ROTATE);
}

static bool skips_rotate_only(const struct esc_scope *scope) {
	return scope->depth > 0 || scope->eval->request->mode == ESC_MODE_OPEN;
}

static const struct esc_value *need_operand(struct esc_scope *scope,
					    const struct esc_frame *frame) {
	const struct esc_expr *expr = frame->expr, *operand = &expr->operands[frame->done];
	if (expr->kind == ESC_EXPR_OBJECT) {
		struct esc_str key = expr->keys[frame->done];
		if (frame->inputs && esc_schema_is_rotate_only(frame->inputs, key))
			return &skipped;
		return need(scope, operand, esc_member_base(scope->eval->arena, frame->base, key),
			    frame->inputs ? esc_schema_member(frame->inputs, key) : NULL);
	}
	if (expr->kind == ESC_EXPR_ARRAY)
		return need(scope, operand, NULL, esc_schema_item(frame->inputs, frame->done));
	bool skipping = frame->signature && expr->function == ESC_FN_ROTATE && frame->done == 0 &&
			skips_rotate_only(scope);
	return need(scope, operand, NULL, skipping ? frame->signature->inputs : NULL);
}

/* Evaluates the frame's operands. False until all have their values. */
static bool gather_operands(struct esc_scope *scope, struct esc_frame *frame) {
	if (!frame->operands) {
		frame->operands =
			ESC_NEW(scope->eval->arena, const struct esc_value *, frame->expr->count);
		if (!frame->operands)
			return false;
		if (has_callee(frame->expr))
			frame->signature = esc_callee_find(scope, frame->expr);
	}
	for (; frame->done < frame->expr->count; frame->done++) {
		frame->operands[frame->done] = need_operand(scope, frame);
		if (!frame->operands[frame->done])
			return false;
	}
	return true;
}

static const struct esc_value *build_object(const struct esc_value_builder *builder,
					    const struct esc_frame *frame) {
	const struct esc_expr *expr = frame->expr;
	struct esc_member *members = ESC_NEW(builder->arena, struct esc_member, expr->count);
	for (size_t i = 0; members && i < expr->count; i++)
		members[i] = (struct esc_member){ expr->keys[i], frame->operands[i] };
	const struct esc_value *own = esc_make_sorted_object(builder, members, expr->count, NULL);
	return esc_merge_shallow(builder->arena, own, frame->base);
}

/* The frame's value merged over its base, or NULL if it has pushed an expression that it needs
 * first. */
static const struct esc_value *advance(struct esc_scope *scope, struct esc_frame *frame) {
	const struct esc_expr *expr = frame->expr;
	const struct esc_value_builder builder = { .arena = scope->eval->arena,
						   .place = expr->place,
						   .flags = scope->module.is_foreign ? ESC_FOREIGN
										     : 0 };
	const struct esc_value *own;
	if (expr->kind == ESC_EXPR_REFERENCE) {
		own = esc_reference_follow(scope, expr);
	} else if (!gather_operands(scope, frame)) {
		return NULL;
	} else if (expr->kind == ESC_EXPR_OBJECT) {
		return build_object(&builder, frame);
	} else if (expr->kind == ESC_EXPR_ARRAY) {
		return esc_make_array(&builder, frame->operands, expr->count);
	} else {
		const struct esc_call_args args = { .scope = scope,
						    .expr = expr,
						    .operands = frame->operands,
						    .signature = frame->signature };
		own = has_callee(expr) ? esc_callee_apply(&args) : esc_function_apply(&args);
	}
	if (own && (scope->module.is_foreign || scope->eval->foreign_place))
		own = esc_foreign_mark(scope, expr, frame->operands, own);
	return own ? esc_merge(builder.arena, own, frame->base) : NULL;
}

/* Sharing makes huge values cheap to build, so they are refused before anything walks them. */
static const struct esc_value *within_limits(struct esc_scope *scope, const struct esc_expr *expr,
					     const struct esc_value *value) {
	struct esc_eval_state *eval = scope->eval;
	if (value->weight <= ESC_EVAL_BYTES_MAX && value->depth <= ESC_VALUE_DEPTH_MAX)
		return value;
	if (eval->met_limit) /* report once: its containers are too large as well */
		return &esc_failed;
	eval->met_limit = true;
	if (value->weight > ESC_EVAL_BYTES_MAX)
		esc_error(eval->diagnostics, expr->place,
			  "the value is too large when written out: %d MiB is the limit",
			  ESC_EVAL_BYTES_MAX / ESC_MIB);
	else
		esc_error(eval->diagnostics, expr->place,
			  "the value is too deep: %d levels is the limit", ESC_VALUE_DEPTH_MAX);
	return &esc_failed;
}

const struct esc_value *esc_eval_stack_run(struct esc_scope *scope) {
	struct esc_eval_state *eval = scope->eval;
	const struct esc_document *document = scope->module.document;
	scope->slots = ESC_NEW(eval->arena, const struct esc_value *, document->expr_count);
	if (esc_eval_has_ended(eval))
		return &esc_failed;

	const struct esc_value *value = esc_eval_stack_need(scope, document->values, scope->base);
	while (scope->top && !esc_eval_has_ended(eval)) {
		struct esc_frame *frame = scope->top;
		value = advance(scope, frame);
		if (eval->arena->exhausted && !eval->exhausted_at)
			eval->exhausted_at = frame->expr->place;
		if (!value)
			continue;
		value = scope->slots[frame->expr->id] = within_limits(scope, frame->expr, value);
		scope->top = frame->below;
		frame->below = eval->spare;
		eval->spare = frame;
	}
	return scope->top ? &esc_failed : value;
}
