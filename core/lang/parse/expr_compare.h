/* Compares the expressions of two revisions of a definition, without evaluating them. */
#pragma once

#include "core/lang/parse/document.h"
#include "core/lang/parse/expr.h"

struct esc_comparison {
	struct esc_arena *arena; /* is marked if memory runs out */
	const struct esc_document *earlier, *latest;
};

bool esc_expr_is_rotator(const struct esc_expr *expr);
bool esc_expr_has_operands(const struct esc_expr *expr);
/* The number of operands, without a rotator's state. */
size_t esc_expr_input_count(const struct esc_expr *expr);
/* As far along a reference as literals lead. NULL if it is not the definition's own. */
const struct esc_expr *esc_reference_target(const struct esc_document *document,
					    struct esc_path path);

/* Whether both call one function or provider, whatever the operands. */
bool esc_expr_is_same_call(const struct esc_expr *a, const struct esc_expr *b);
/* Ignores states, and the order of keys. Either may be NULL. */
bool esc_expr_is_same(const struct esc_expr *a, const struct esc_expr *b);
bool esc_has_same_imports(const struct esc_comparison *it);
/* Also compares whatever of their definitions the two refer to. */
bool esc_has_same_inputs(const struct esc_comparison *it, const struct esc_expr *earlier,
			 const struct esc_expr *latest);
