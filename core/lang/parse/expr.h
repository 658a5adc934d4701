/* Expressions: the parsed form of the nodes under `values`. Their document owns them, and they are
 * immutable. */
#pragma once

#include "core/lang/value/path.h"

enum esc_expr_kind {
	ESC_EXPR_LITERAL, /* a scalar, a plaintext secret, or &esc_failed in place of an error */
	ESC_EXPR_REFERENCE,
	ESC_EXPR_ARRAY,
	ESC_EXPR_OBJECT,
	ESC_EXPR_CALL,
};

enum esc_function {
	ESC_FN_CONCAT,
	ESC_FN_FINAL,
	ESC_FN_FROM_BASE64,
	ESC_FN_FROM_JSON,
	ESC_FN_JOIN,
	ESC_FN_OPEN,   /* operands: inputs */
	ESC_FN_ROTATE, /* operands: inputs, state */
	ESC_FN_SECRET, /* operands: the cipher's payload */
	ESC_FN_SPLIT,
	ESC_FN_TO_BASE64,
	ESC_FN_TO_JSON,
	ESC_FN_TO_STRING,
	ESC_FN_TO_YAML,
	ESC_FN_URL_ENCODE,
	ESC_FN_VALIDATE, /* operands: schema, value */
	ESC_FN_NAMED_COUNT,
	ESC_FN_INTERPOLATE = ESC_FN_NAMED_COUNT, /* operands: a string's texts and references */
};

/* What fn::open or fn::rotate calls. */
struct esc_callee {
	struct esc_str name;
	size_t site; /* of a rotator: its place among the document's rotation sites */
};

struct esc_expr {
	enum esc_expr_kind kind : 8;
	enum esc_function function : 8;
	uint32_t id; /* below the document's expr_count */
	const struct esc_place *place;
	union {
		const struct esc_value *value;
		struct esc_path path;
		struct {
			const struct esc_expr *operands; /* or items, or the values of members */
			size_t count;
			union {
				const struct esc_str *keys; /* sorted by bytes */
				const struct esc_callee *callee;
			};
		};
	};
};

#define ESC_VALUES "values"

enum {
	ESC_ENVIRONMENT_STEPS = 3 /* environments.PROJECT.NAME */
};

/* An object literal's member, or NULL. */
const struct esc_expr *esc_expr_member(const struct esc_expr *object, struct esc_str key);
/* `P/N` for a path that starts `environments.P.N`. False if it does not. */
bool esc_path_environment(struct esc_arena *arena, struct esc_path path, struct esc_str *ret);
