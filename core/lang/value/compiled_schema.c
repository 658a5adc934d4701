#include "core/lang/value/compiled_schema.h"

enum {
	REF_HOPS_MAX = 8 /* bounds a loop of references */
};

const struct esc_schema *esc_schema_named(struct esc_named_schemas schemas, struct esc_str name) {
	if (!schemas.items)
		return NULL;
	size_t at = esc_value_find(schemas.names, name);
	return at < schemas.names->count ? &schemas.items[at] : NULL;
}

const struct esc_schema *esc_schema_own_member(const struct esc_schema *schema,
					       struct esc_str key) {
	const struct esc_schema *listed = esc_schema_named(schema->properties, key);
	return listed ? listed : schema->additional_properties;
}

const struct esc_schema *esc_schema_own_item(const struct esc_schema *schema, size_t index) {
	return index < schema->prefix_items.count ? &schema->prefix_items.items[index]
						  : schema->items;
}

static unsigned types_within(const struct esc_schema *schema, int hops);

static unsigned types_of_any(struct esc_schemas schemas, int hops) {
	unsigned types = schemas.count ? 0 : ESC_ANY_TYPE;
	for (size_t i = 0; i < schemas.count; i++)
		types |= types_within(&schemas.items[i], hops);
	return types;
}

static unsigned types_within(const struct esc_schema *schema, int hops) {
	if (!schema || hops == 0)
		return ESC_ANY_TYPE;
	return schema->types & types_within(schema->ref, hops - 1) &
	       types_of_any(schema->any_of, hops - 1) & types_of_any(schema->one_of, hops - 1);
}

unsigned esc_schema_types(const struct esc_schema *schema) {
	return types_within(schema, REF_HOPS_MAX);
}

/* The first schema along the references that says anything of members or items. */
static const struct esc_schema *structure_of(const struct esc_schema *schema) {
	for (int hops = 0; schema && hops < REF_HOPS_MAX; hops++, schema = schema->ref)
		if (schema->properties.names || schema->additional_properties || schema->items ||
		    schema->prefix_items.count || schema->rotate_only)
			return schema;
	return NULL;
}

const struct esc_schema *esc_schema_member(const struct esc_schema *schema, struct esc_str key) {
	schema = structure_of(schema);
	return schema ? esc_schema_own_member(schema, key) : NULL;
}

const struct esc_schema *esc_schema_item(const struct esc_schema *schema, size_t index) {
	schema = structure_of(schema);
	return schema ? esc_schema_own_item(schema, index) : NULL;
}

bool esc_schema_is_rotate_only(const struct esc_schema *schema, struct esc_str key) {
	schema = structure_of(schema);
	for (size_t i = 0; schema && schema->rotate_only && i < schema->rotate_only->count; i++)
		if (esc_str_eq(schema->rotate_only->items[i]->text, key))
			return true;
	return false;
}
