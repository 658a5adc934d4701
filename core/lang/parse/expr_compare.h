/* Compares the expressions of two revisions of a definition, without evaluating them. The documents
 * are only borrowed. The functions are thread-safe. */
#pragma once

#include "core/lang/parse/document.h"
#include "core/lang/parse/expr.h"

struct esc_comparison {
	struct esc_arena *arena; /* marked exhausted if memory runs out */
	const struct esc_document *earlier, *latest;
};

bool esc_expr_is_rotator(const struct esc_expr *expr);
bool esc_expr_has_operands(const struct esc_expr *expr);
/* The number of operands, without a rotator's state. */
size_t esc_expr_input_count(const struct esc_expr *expr);
/* Follows a reference through object literals, as far as it can. NULL if the definition itself
 * lacks the key. */
const struct esc_expr *esc_reference_target(const struct esc_document *document,
					    struct esc_path path);

/* Whether both call one function or provider, whatever the operands. */
bool esc_expr_is_same_call(const struct esc_expr *a, const struct esc_expr *b);
/* Compares two expressions, ignoring rotators' states and the order of keys. Either may be NULL. */
bool esc_expr_is_same(const struct esc_expr *a, const struct esc_expr *b);
bool esc_has_same_imports(const struct esc_comparison *cmp);
/* esc_expr_is_same(), and also for all that the two refer to in their own definitions. */
bool esc_has_same_inputs(const struct esc_comparison *cmp, const struct esc_expr *earlier,
			 const struct esc_expr *latest);
