#include "core/lang/schema/schema.h"

#include "core/lang/value/number.h"

#define DEFS_PREFIX "#/$defs/"

struct compiler {
	struct esc_arena *arena;
	struct esc_diagnostics *diagnostics;
	const struct esc_place *place;
	struct esc_named_schemas definitions; /* the root's */
	bool failed;
};

/* One keyword, and the field of the schema that it fills. */
struct use {
	struct compiler *compiler;
	struct esc_schema *schema;
	const struct esc_value *value;
	void *field;
};

/* Returns NULL, or the rest of a sentence about the keyword. */
typedef const char *keyword_reader(const struct use *use);

static void compile(struct compiler *compiler, const struct esc_value *value,
		    struct esc_schema *schema);

static const char *keep(const struct use *use, bool valid, const char *problem) {
	if (valid && use->field)
		*(const struct esc_value **)use->field = use->value;
	return valid ? NULL : problem;
}

static const char *read_any(const struct use *use) {
	return keep(use, true, NULL);
}

static const char *read_string(const struct use *use) {
	return keep(use, use->value->kind == ESC_STRING, "must be a string");
}

static const char *read_bool(const struct use *use) {
	return keep(use, use->value->kind == ESC_BOOL, "must be a boolean");
}

static const char *read_array(const struct use *use) {
	return keep(use, use->value->kind == ESC_ARRAY, "must be an array");
}

static const char *read_number(const struct use *use) {
	return keep(use, use->value->kind == ESC_NUMBER, "must be a number");
}

static const char *read_divisor(const struct use *use) {
	const struct esc_value *value = use->value;
	return keep(use,
		    value->kind == ESC_NUMBER && esc_number_compare(value->text, ESC_STR("0")) != 0,
		    "must be a number other than zero");
}

static const char *read_count(const struct use *use) {
	size_t count;
	return keep(use,
		    use->value->kind == ESC_NUMBER && esc_number_to_count(use->value->text, &count),
		    "must be an integer that is not negative");
}

static bool is_names(const struct esc_value *value) {
	bool valid = value->kind == ESC_ARRAY;
	for (size_t i = 0; valid && i < value->count; i++)
		valid = value->items[i]->kind == ESC_STRING;
	return valid;
}

static const char *read_names(const struct use *use) {
	return keep(use, is_names(use->value), "must be an array of strings");
}

static const char *read_rotate_only(const struct use *use) {
	return keep(use, is_names(use->value), NULL); /* fn::validate ignores it, in any form */
}

static const char *read_dependencies(const struct use *use) {
	bool valid = use->value->kind == ESC_OBJECT;
	for (size_t i = 0; valid && i < use->value->count; i++)
		valid = is_names(use->value->members[i].value);
	return keep(use, valid, "must map names to arrays of strings");
}

static const char *read_type(const struct use *use) {
	static const char *const names[ESC_UNKNOWN] = { "null",   "boolean", "number",
							"string", "array",   "object" };
	for (size_t kind = 0; use->value->kind == ESC_STRING && kind < ESC_COUNT(names); kind++) {
		if (esc_str_is(use->value->text, names[kind])) {
			use->schema->types = ESC_TYPE(kind);
			return NULL;
		}
	}
	return "must be one of string, number, boolean, array, object and \"null\"";
}

static const char *read_pattern(const struct use *use) {
	const char *problem = read_string(use);
	return problem ? problem
		       : esc_pattern_compile(use->compiler->arena, use->value->text,
					     &use->schema->pattern);
}

static const char *read_ref(const struct use *use) {
	const struct esc_value *value = use->value;
	if (value->kind != ESC_STRING || !esc_str_starts(value->text, DEFS_PREFIX))
		return "must be of the form " DEFS_PREFIX "NAME";
	use->schema->ref = esc_schema_named(use->compiler->definitions,
					    esc_str_from(value->text, strlen(DEFS_PREFIX)));
	return use->schema->ref ? NULL : "names nothing in the root's $defs";
}

static const char *read_schema(const struct use *use) {
	struct esc_schema *schema = ESC_NEW(use->compiler->arena, struct esc_schema, 1);
	if (schema)
		compile(use->compiler, use->value, schema);
	*(const struct esc_schema **)use->field = schema;
	return NULL;
}

static const struct esc_schema *compile_children(const struct use *use) {
	struct compiler *compiler = use->compiler;
	struct esc_schema *items = ESC_NEW(compiler->arena, struct esc_schema, use->value->count);
	/* The root's $defs come first, in key order, so they are here before any $ref is read. */
	if (use->value == compiler->definitions.names && !compiler->definitions.items)
		compiler->definitions.items = items;
	for (size_t i = 0; i < use->value->count && !compiler->arena->exhausted; i++)
		compile(compiler, esc_value_child(use->value, i), &items[i]);
	return items;
}

static const char *read_schemas(const struct use *use) {
	if (use->value->kind != ESC_ARRAY)
		return "must be an array of schemas";
	*(struct esc_schemas *)use->field =
		(struct esc_schemas){ compile_children(use), use->value->count };
	return NULL;
}

static const char *read_named_schemas(const struct use *use) {
	if (use->value->kind != ESC_OBJECT)
		return "must map names to schemas";
	struct esc_named_schemas schemas = { use->value, compile_children(use) };
	if (use->field)
		*(struct esc_named_schemas *)use->field = schemas;
	return NULL;
}

#define FIELD(name) offsetof(struct esc_schema, name)

/* In byte order, like the members of an object. Any other keyword is ignored. */
static const struct keyword {
	const char *name;
	keyword_reader *read;
	size_t field; /* 0 for none */
} keywords[] = {
	{ "$defs", read_named_schemas },
	{ "$ref", read_ref },
	{ "additionalProperties", read_schema, FIELD(additional_properties) },
	{ "anyOf", read_schemas, FIELD(any_of) },
	{ "const", read_any, FIELD(constant) },
	{ "dependentRequired", read_dependencies, FIELD(dependent_required) },
	{ "deprecated", read_bool },
	{ "description", read_string },
	{ "enum", read_array, FIELD(choices) },
	{ "examples", read_array },
	{ "exclusiveMaximum", read_number, FIELD(exclusive_maximum) },
	{ "exclusiveMinimum", read_number, FIELD(exclusive_minimum) },
	{ "items", read_schema, FIELD(items) },
	{ "maxItems", read_count, FIELD(max_items) },
	{ "maxLength", read_count, FIELD(max_length) },
	{ "maxProperties", read_count, FIELD(max_properties) },
	{ "maximum", read_number, FIELD(maximum) },
	{ "minItems", read_count, FIELD(min_items) },
	{ "minLength", read_count, FIELD(min_length) },
	{ "minProperties", read_count, FIELD(min_properties) },
	{ "minimum", read_number, FIELD(minimum) },
	{ "multipleOf", read_divisor, FIELD(multiple_of) },
	{ "oneOf", read_schemas, FIELD(one_of) },
	{ "pattern", read_pattern, FIELD(pattern_text) },
	{ "prefixItems", read_schemas, FIELD(prefix_items) },
	{ "properties", read_named_schemas, FIELD(properties) },
	{ "required", read_names, FIELD(required) },
	{ "rotateOnly", read_rotate_only, FIELD(rotate_only) },
	{ "title", read_string },
	{ "type", read_type },
	{ "uniqueItems", read_bool, FIELD(unique_items) },
};

static void report(struct compiler *compiler, const struct esc_value *value, const char *subject,
		   const char *problem) {
	esc_error(compiler->diagnostics, esc_value_place(value, compiler->place),
		  "invalid schema: %s %s", subject, problem);
	compiler->failed = true;
}

static void compile(struct compiler *compiler, const struct esc_value *value,
		    struct esc_schema *schema) {
	schema->types = value->kind == ESC_BOOL && !esc_value_is_true(value) ? 0 : ESC_ANY_TYPE;
	if (value->kind != ESC_OBJECT) {
		if (value->kind != ESC_BOOL)
			report(compiler, value, "a schema", "must be an object or a boolean");
		return;
	}
	for (size_t i = 0; i < ESC_COUNT(keywords) && !compiler->arena->exhausted; i++) {
		const struct keyword *keyword = &keywords[i];
		const struct use use = {
			.compiler = compiler,
			.schema = schema,
			.value = esc_value_member(value, esc_str_of(keyword->name)),
			.field = keyword->field ? (char *)schema + keyword->field : NULL
		};
		const char *problem = use.value ? keyword->read(&use) : NULL;
		if (problem)
			report(compiler, use.value, keyword->name, problem);
	}
}

const struct esc_schema *esc_schema_compile(const struct esc_value *value,
					    const struct esc_place *place,
					    struct esc_diagnostics *diagnostics) {
	struct compiler compiler = { .arena = diagnostics->arena,
				     .diagnostics = diagnostics,
				     .place = place,
				     .definitions.names =
					     esc_value_member(value, ESC_STR("$defs")) };
	struct esc_schema *schema = ESC_NEW(compiler.arena, struct esc_schema, 1);
	if (schema)
		compile(&compiler, value, schema);
	return compiler.failed || compiler.arena->exhausted ? NULL : schema;
}
