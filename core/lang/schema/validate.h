/* Validates values against schemas. */
#pragma once

#include "core/lang/schema/schema.h"

enum {
	/* For all of an evaluation's checks: a second or two. Alternatives and patterns can take
	 * exponential time. */
	ESC_VALIDATION_STEPS_MAX = 50 * 1000 * 1000,
	/* Schemas within schemas, through `$ref` too, so that a loop ends. */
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
