/* A compiled JSON Schema, which also describes what an unknown value may turn out to be. A NULL
 * schema accepts everything. core/lang/schema builds schemas in an arena, and they are immutable.
 */
#pragma once

#include "core/lang/value/value.h"

struct esc_schemas {
	const struct esc_schema *items;
	size_t count;
};

/* A keyword that maps names to schemas. */
struct esc_named_schemas {
	const struct esc_value *names; /* the object as it was written, or NULL */
	const struct esc_schema *items;
};

/* The values are those of the keywords, as they were written, and NULL where one is absent. */
struct esc_schema {
	unsigned types; /* none for the schema `false` */
	const struct esc_value *constant, *choices;
	const struct esc_schema *ref;
	struct esc_schemas any_of, one_of;

	const struct esc_value *minimum, *maximum, *exclusive_minimum, *exclusive_maximum;
	const struct esc_value *multiple_of;

	const struct esc_value *min_length, *max_length, *pattern_text;
	const struct esc_pattern *pattern;

	const struct esc_value *min_items, *max_items, *unique_items;
	struct esc_schemas prefix_items;
	const struct esc_schema *items;

	const struct esc_value *min_properties, *max_properties;
	const struct esc_value *required, *dependent_required, *rotate_only;
	struct esc_named_schemas properties;
	const struct esc_schema *additional_properties;
};

/* NULL if there is none of that name. */
const struct esc_schema *esc_schema_named(struct esc_named_schemas schemas, struct esc_str name);

/* What this schema's own keywords say of a member or an item. */
const struct esc_schema *esc_schema_own_member(const struct esc_schema *schema, struct esc_str key);
const struct esc_schema *esc_schema_own_item(const struct esc_schema *schema, size_t index);

/* What a schema implies about a value that is not known. These follow `$ref`. */
unsigned esc_schema_types(const struct esc_schema *schema);
const struct esc_schema *esc_schema_member(const struct esc_schema *schema, struct esc_str key);
const struct esc_schema *esc_schema_item(const struct esc_schema *schema, size_t index);
bool esc_schema_is_rotate_only(const struct esc_schema *schema, struct esc_str key);
