/* Compiles schemas and validates values, for the subset of JSON Schema that fn::validate and
 * providers use. A schema lives in the diagnostics' arena, borrows from the value that it was
 * compiled from, and may be shared by threads. */
#pragma once

#include "core/lang/value/compiled_schema.h"
#include "core/lang/value/diag.h"

/* Compiles a known value into the diagnostics' arena. If it is malformed, reports why and returns
 * NULL. `place` stands in for values that have none. */
const struct esc_schema *esc_schema_compile(const struct esc_value *value,
					    const struct esc_place *place,
					    struct esc_diagnostics *diagnostics);

enum {
	/* The limit for all of an evaluation's checks, which takes a second or two. Without one,
	 * alternatives and patterns can take exponential time. */
	ESC_VALIDATION_STEPS_MAX = 50 * 1000 * 1000,
	/* The limit on nested schemas, through `$ref` too, so that a loop ends. */
	ESC_VALIDATION_DEPTH_MAX = 1024,
};

struct esc_validation {
	struct esc_diagnostics *diagnostics;
	const struct esc_place *place; /* of the call */
	int64_t *budget;               /* steps left */
	bool hides_schema,
		hides_keys; /* messages must not quote the schema, or keys of the value */
};

/* Reports each violation at the offending value. For an unknown, it checks only the type and the
 * required keys. */
bool esc_validate(const struct esc_validation *validation, const struct esc_schema *schema,
		  const struct esc_value *value);

/* Reports that a value given to a call is of none of the expected kinds. */
void esc_report_type(struct esc_diagnostics *diagnostics, const struct esc_place *call,
		     const struct esc_value *value, unsigned expected);

struct esc_pattern;

/* Compiles a `pattern`, in RE2's syntax, into the arena. Returns NULL, or a fixed error message. */
const char *esc_pattern_compile(struct esc_arena *arena, struct esc_str text,
				const struct esc_pattern **ret);

/* Whether the pattern matches anywhere. Subtracts its steps from the budget, which is negative if
 * it gave up. */
bool esc_pattern_matches(const struct esc_pattern *pattern, struct esc_str subject,
			 int64_t *budget);
