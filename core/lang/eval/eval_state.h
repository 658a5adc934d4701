/* The state of one esc_evaluate(), private to this folder. It lives in the evaluation's arena and
 * on one thread. An expression that fails is reported and gives an unknown, and evaluation goes
 * on. */
#pragma once

#include "core/base/limits.h"
#include "core/base/map.h"
#include "core/lang/eval/eval.h"
#include "core/lang/parse/expr.h"

enum {
	/* The limit on the operands of all calls together. The memory limit alone would not bound
	 * the time. */
	ESC_FUNCTION_BYTES_MAX = 2 * ESC_EVAL_BYTES_MAX
};

struct esc_eval_state {
	const struct esc_eval_request *request;
	struct esc_arena *arena;
	struct esc_diagnostics *diagnostics;
	struct esc_result *result;
	struct esc_err *err;
	int rc; /* a failure that ends it */

	struct esc_map scopes;         /* by name */
	struct esc_map edges;          /* from an importer and a name to the result */
	struct esc_map calls;          /* by key */
	struct esc_scope *newest;      /* the scopes, linked by `older` */
	struct esc_frame *spare;       /* frames to use again */
	struct esc_rotation **by_site; /* for the root's sites; NULL where one is not chosen */
	struct esc_buf scratch;

	const struct esc_place *exhausted_at; /* the expression that met the limit on memory */
	/* Once a private module is loaded, values may hold keys that the reader is not to see. */
	bool has_private;
	/* The place of the last foreign value that was made or read, or NULL. */
	const struct esc_place *foreign_place;
	bool met_limit;            /* a value has been reported as too large or too deep */
	unsigned suggestions_left; /* each one searches a whole object */
	int64_t validation_steps_left;
	int64_t function_bytes_left;
};

/* One environment of an evaluation. */
struct esc_scope {
	struct esc_eval_state *eval;
	struct esc_scope *older;
	struct esc_module module;
	struct esc_str root_name;
	unsigned depth; /* of imports; 0 for the root */

	const struct esc_value *base;    /* the merged imports, or NULL */
	const struct esc_value *imports; /* `${imports}` */
	const struct esc_value *context; /* `${context}`, once it has been needed */
	const struct esc_value *value;   /* NULL while it is being evaluated */

	const struct esc_value **slots; /* by expression id */
	struct esc_frame *top;          /* the stack of expressions being evaluated */
};

/* A call whose operands have been evaluated. */
struct esc_call_args {
	struct esc_scope *scope;
	const struct esc_expr *expr;
	const struct esc_value *const *operands;
	const struct esc_signature *signature; /* of fn::open or fn::rotate; NULL if not found */
};

static inline bool esc_eval_has_ended(const struct esc_eval_state *eval) {
	return eval->rc < 0 || eval->arena->exhausted;
}

/* modules.c */
/* Another environment's result. */
const struct esc_value *esc_scope_load(struct esc_scope *importer, struct esc_str name,
				       const struct esc_place *place);
const struct esc_value *esc_scope_context(struct esc_scope *scope);
/* Ends the evaluation with a callback's failure. */
void esc_eval_abort(struct esc_eval_state *eval, int rc, const struct esc_err *cause);
/* The scratch buffer, emptied. */
struct esc_buf *esc_eval_scratch(struct esc_eval_state *eval);

/* eval_stack.c */
/* Evaluates the document's values over the scope's base. */
const struct esc_value *esc_eval_stack_run(struct esc_scope *scope);
/* An expression's value, merged over its base. If that is not computed yet, this pushes the
 * expression and returns NULL. The caller then returns NULL too, and is called again later. */
const struct esc_value *esc_eval_stack_need(struct esc_scope *scope, const struct esc_expr *expr,
					    const struct esc_value *base);
/* Whether the base is final, or may turn out to be, so that no expression overrides it. */
bool esc_base_is_final(const struct esc_value *base);

/* reference.c */
/* Whether an expression may give parts of a private module that the result does not show. */
bool esc_may_reveal_private(const struct esc_scope *scope, const struct esc_expr *expr);
/* Returns NULL as esc_eval_stack_need() does. */
const struct esc_value *esc_reference_follow(struct esc_scope *scope, const struct esc_expr *expr);

/* foreign_keys.c */
/* The value of an expression, with ESC_FOREIGN on the parts whose keys a foreign module chose, and
 * on no others. `operands` are those of a call. */
const struct esc_value *esc_foreign_mark(struct esc_scope *scope, const struct esc_expr *expr,
					 const struct esc_value *const *operands,
					 const struct esc_value *value);

/* functions.c */
const struct esc_value *esc_function_apply(const struct esc_call_args *args);
/* The operands as one array, charged to ESC_FUNCTION_BYTES_MAX. Past that, reports and gives
 * NULL. */
const struct esc_value *esc_operands_read(const struct esc_call_args *args);
/* Whether the value may be of one of the types. Reports an error if not. */
bool esc_expect(const struct esc_call_args *args, const struct esc_value *value, unsigned types);

/* calls.c */
const struct esc_signature *esc_callee_find(struct esc_scope *scope, const struct esc_expr *expr);
const struct esc_value *esc_callee_apply(const struct esc_call_args *args);
/* Fills in the result's rotations, and `by_site`. */
int esc_rotations_choose(struct esc_eval_state *eval);
