/* Validates values against schemas. */
#include "core/lang/schema/schema.h"

#include <stdlib.h>

#include "core/base/suggest.h"
#include "core/lang/value/json.h"
#include "core/lang/value/number.h"
#include "core/lang/value/unknown.h"

enum {
	QUOTED_WEIGHT_MAX = 400,
	BYTES_PER_STEP = 8,
};

struct checker {
	const struct esc_validation *validation;
	unsigned depth;
	bool too_deep;
	bool quiet; /* trying an alternative */
};

static bool check(struct checker *checker, const struct esc_schema *schema,
		  const struct esc_value *value);

static bool has_given_up(const struct checker *checker) {
	return checker->too_deep || *checker->validation->budget < 0;
}

static bool spend_budget(struct checker *checker, uint64_t bytes) {
	if (!has_given_up(checker))
		*checker->validation->budget -= 1 + (int64_t)(bytes / BYTES_PER_STEP);
	return !has_given_up(checker);
}

static bool should_report(const struct checker *checker) {
	return !checker->quiet && !has_given_up(checker) &&
	       checker->validation->diagnostics->errors <= ESC_DIAGNOSTICS_MAX;
}

/* Reports a broken rule, and returns false. `keyword` is the part of the schema to quote, or
 * NULL. */
static bool report_violation(const struct checker *checker, const struct esc_value *value,
			     const char *rule, const struct esc_value *keyword) {
	if (!should_report(checker))
		return false;
	const struct esc_validation *validation = checker->validation;
	ESC_BUF(text);
	esc_buf_puts(&text, rule);
	if (keyword && !validation->hides_schema && keyword->weight <= QUOTED_WEIGHT_MAX) {
		esc_buf_puts(&text, ": ");
		esc_json_write(&text, keyword, 0);
	}
	esc_error(validation->diagnostics, esc_value_place(value, validation->place),
		  "schema violation: %.*s", (int)text.len, esc_buf_str(&text).ptr);
	return false;
}

static bool check_type(const struct checker *checker, unsigned types,
		       const struct esc_value *value) {
	if (esc_value_types(value) & types || (!types && value->kind == ESC_UNKNOWN))
		return true;
	if (!types)
		return report_violation(checker, value, "no value is allowed here", NULL);
	if (should_report(checker))
		esc_report_type(checker->validation->diagnostics, checker->validation->place, value,
				types);
	return false;
}

static bool equals(struct checker *checker, const struct esc_value *a, const struct esc_value *b) {
	return spend_budget(checker, ESC_MIN(a->weight, b->weight)) && esc_value_compare(a, b) == 0;
}

static bool check_choices(struct checker *checker, const struct esc_schema *schema,
			  const struct esc_value *value) {
	if (value->flags & ESC_HOLDS_UNKNOWN)
		return true;
	if (schema->constant && !equals(checker, schema->constant, value))
		return report_violation(checker, value, "not equal to const", schema->constant);
	const struct esc_value *choices = schema->choices;
	for (size_t i = 0; choices && i < choices->count; i++)
		if (equals(checker, choices->items[i], value))
			return true;
	return !choices || !choices->count ||
	       report_violation(checker, value, "not in enum", choices);
}

/* `broken` lists the comparisons with the bound, out of `<`, `=` and `>`, that are violations. */
static bool check_bound(struct checker *checker, const struct esc_value *value,
			const struct esc_value *bound, const char *broken, const char *rule) {
	if (!bound ||
	    !spend_budget(checker, (uint64_t)BYTES_PER_STEP * (value->weight + bound->weight)))
		return true;
	int order = esc_number_compare(value->text, bound->text);
	return !strchr(broken, "<=>"[order + 1]) || report_violation(checker, value, rule, bound);
}

static bool check_number(struct checker *checker, const struct esc_schema *schema,
			 const struct esc_value *value) {
	bool valid = check_bound(checker, value, schema->minimum, "<", "below the minimum");
	valid &= check_bound(checker, value, schema->maximum, ">", "above the maximum");
	valid &= check_bound(checker, value, schema->exclusive_minimum,
			     "<=", "not above the exclusiveMinimum");
	valid &= check_bound(checker, value, schema->exclusive_maximum,
			     ">=", "not below the exclusiveMaximum");

	const struct esc_value *divisor = schema->multiple_of;
	uint64_t digits = divisor ? (uint64_t)value->weight + divisor->weight : 0;
	if (!divisor || !spend_budget(checker, digits * digits))
		return valid;
	int rc = esc_number_is_multiple(value->text, divisor->text);
	checker->validation->diagnostics->arena->exhausted |= rc < 0;
	return (rc > 0 ||
		report_violation(checker, value, "not divisible by multipleOf", divisor)) &&
	       valid;
}

static bool check_size(struct checker *checker, const struct esc_value *value,
		       const struct esc_value *min, const struct esc_value *max,
		       const char *const rules[2]) {
	size_t size = value->kind == ESC_STRING ? value->text.len : value->count, bound;
	bool may_grow = value->kind == ESC_OBJECT && value->rest;
	if (min && spend_budget(checker, min->weight) && esc_number_to_count(min->text, &bound) &&
	    size < bound && !may_grow)
		return report_violation(checker, value, rules[0], min);
	if (max && spend_budget(checker, max->weight) && esc_number_to_count(max->text, &bound) &&
	    size > bound)
		return report_violation(checker, value, rules[1], max);
	return true;
}

static bool check_string(struct checker *checker, const struct esc_schema *schema,
			 const struct esc_value *value) {
	static const char *const rules[] = { "fewer bytes than minLength",
					     "more bytes than maxLength" };
	bool valid = check_size(checker, value, schema->min_length, schema->max_length, rules);
	if (schema->pattern &&
	    !esc_pattern_matches(schema->pattern, value->text, checker->validation->budget))
		return report_violation(checker, value, "does not match the pattern",
					schema->pattern_text);
	return valid;
}

static int compare_items(const void *a, const void *b) {
	return esc_value_compare(*(const void *const *)a, *(const void *const *)b);
}

static bool check_unique(struct checker *checker, const struct esc_value *array) {
	if (array->count < 2 || !spend_budget(checker, (uint64_t)BYTES_PER_STEP * array->weight))
		return true;
	const void **known = calloc(array->count, sizeof(*known));
	if (!known) {
		checker->validation->diagnostics->arena->exhausted = true;
		return false;
	}
	size_t count = 0;
	for (size_t i = 0; i < array->count; i++)
		if (!(array->items[i]->flags & ESC_HOLDS_UNKNOWN))
			known[count++] = array->items[i];
	qsort(known, count, sizeof(*known), compare_items);
	bool unique = true;
	for (size_t i = 1; unique && i < count; i++)
		unique = esc_value_compare(known[i - 1], known[i]) != 0;
	free(known);
	return unique ||
	       report_violation(checker, array, "an item is repeated, despite uniqueItems", NULL);
}

static bool check_array(struct checker *checker, const struct esc_schema *schema,
			const struct esc_value *array) {
	static const char *const rules[] = { "fewer items than minItems",
					     "more items than maxItems" };
	bool valid = check_size(checker, array, schema->min_items, schema->max_items, rules);
	if (esc_value_is_true(schema->unique_items))
		valid &= check_unique(checker, array);
	for (size_t i = 0; i < array->count && spend_budget(checker, 0); i++)
		valid &= check(checker, esc_schema_own_item(schema, i), array->items[i]);
	return valid;
}

static bool may_have(const struct esc_value *object, struct esc_str key) {
	if (object->kind == ESC_OBJECT)
		return object->rest || esc_value_member(object, key);
	/* A schema that lists its properties, and allows for no others, has only those. */
	const struct esc_schema *known = object->unknown->schema;
	if (!known || !known->properties.names)
		return true;
	const struct esc_schema *member = esc_schema_own_member(known, key);
	return member && member->types;
}

static bool check_required(struct checker *checker, const struct esc_value *names,
			   const struct esc_value *object) {
	bool valid = true;
	for (size_t i = 0;
	     names && i < names->count && spend_budget(checker, names->items[i]->weight); i++)
		if (!may_have(object, names->items[i]->text))
			valid = report_violation(checker, object, "a required key is missing",
						 names->items[i]);
	return valid;
}

static bool reject_member(const struct checker *checker, const struct esc_schema *schema,
			  const struct esc_value *object, const struct esc_member *member) {
	const struct esc_validation *validation = checker->validation;
	const struct esc_place *place = esc_value_place(member->value, validation->place);
	if (!should_report(checker) || validation->hides_keys || object->flags & ESC_HIDES_KEYS)
		return report_violation(checker, member->value, "the key is not allowed", NULL);
	struct esc_suggestion suggestion = { .typed = member->key };
	const struct esc_value *listed = validation->hides_schema ? NULL : schema->properties.names;
	for (size_t i = 0; listed && i < listed->count; i++)
		if (schema->properties.items[i].types)
			esc_suggestion_offer(&suggestion, listed->members[i].key);
	esc_error(validation->diagnostics, place, "schema violation: %s is not an allowed key%s",
		  ESC_QUOTE(member->key), ESC_HINT(&suggestion));
	return false;
}

static bool check_object(struct checker *checker, const struct esc_schema *schema,
			 const struct esc_value *object) {
	static const char *const rules[] = { "fewer keys than minProperties",
					     "more keys than maxProperties" };
	bool valid =
		check_size(checker, object, schema->min_properties, schema->max_properties, rules);
	valid &= check_required(checker, schema->required, object);
	for (size_t i = 0; i < object->count && spend_budget(checker, object->members[i].key.len);
	     i++) {
		const struct esc_member *member = &object->members[i];
		const struct esc_schema *expected = esc_schema_own_member(schema, member->key);
		valid &= check_required(
			checker, esc_value_member(schema->dependent_required, member->key), object);
		if (expected && !expected->types && member->value->kind != ESC_UNKNOWN)
			valid = reject_member(checker, schema, object, member);
		else
			valid &= check(checker, expected, member->value);
	}
	return valid;
}

static bool check_unknown(struct checker *checker, const struct esc_schema *schema,
			  const struct esc_value *value) {
	const struct esc_schema *known = value->unknown->schema;
	if (!known || !known->properties.names || value->unknown->types != ESC_TYPE(ESC_OBJECT))
		return true;
	bool valid = check_required(checker, schema->required, value);
	for (size_t i = 0; i < known->properties.names->count; i++) {
		const struct esc_schema *inner = &known->properties.items[i];
		const struct esc_unknown unknown = { .types = esc_schema_types(inner),
						     .schema = inner };
		struct esc_value member = *value;
		member.unknown = &unknown;
		struct esc_str key = known->properties.names->members[i].key;
		if (unknown.types)
			valid &= check(checker, esc_schema_own_member(schema, key), &member);
	}
	return valid;
}

static size_t count_matches(struct checker *checker, struct esc_schemas schemas,
			    const struct esc_value *value, size_t enough) {
	bool quiet = checker->quiet;
	checker->quiet = true;
	size_t matches = 0;
	for (size_t i = 0; i < schemas.count && matches < enough && !has_given_up(checker); i++)
		matches += check(checker, &schemas.items[i], value);
	checker->quiet = quiet;
	return matches;
}

/* If only one alternative has the value's type, it is the one meant, so its errors are reported. */
static bool reject_all(struct checker *checker, struct esc_schemas schemas,
		       const struct esc_value *value, const char *rule) {
	const struct esc_schema *meant = NULL;
	size_t candidates = 0;
	for (size_t i = 0; i < schemas.count; i++) {
		if (schemas.items[i].types & esc_value_types(value)) {
			meant = &schemas.items[i];
			candidates++;
		}
	}
	if (candidates == 1 && should_report(checker))
		check(checker, meant, value);
	return report_violation(checker, value, rule, NULL);
}

static bool check_alternatives(struct checker *checker, const struct esc_schema *schema,
			       const struct esc_value *value) {
	if (schema->any_of.count && !count_matches(checker, schema->any_of, value, 1))
		return reject_all(checker, schema->any_of, value, "matches nothing in anyOf");
	size_t matches =
		schema->one_of.count ? count_matches(checker, schema->one_of, value, 2) : 1;
	if (matches == 0)
		return reject_all(checker, schema->one_of, value, "matches nothing in oneOf");
	bool undecided = value->kind == ESC_UNKNOWN || value->flags & ESC_HOLDS_UNKNOWN;
	return matches == 1 || undecided ||
	       report_violation(checker, value, "matches more than one schema in oneOf", NULL);
}

static bool check_by_kind(struct checker *checker, const struct esc_schema *schema,
			  const struct esc_value *value) {
	switch (value->kind) {
	case ESC_NUMBER:
		return check_number(checker, schema, value);
	case ESC_STRING:
		return check_string(checker, schema, value);
	case ESC_ARRAY:
		return check_array(checker, schema, value);
	case ESC_OBJECT:
		return check_object(checker, schema, value);
	case ESC_UNKNOWN:
		return check_unknown(checker, schema, value);
	default:
		return true;
	}
}

static bool check(struct checker *checker, const struct esc_schema *schema,
		  const struct esc_value *value) {
	if (!schema)
		return true;
	checker->too_deep |= checker->depth == ESC_VALIDATION_DEPTH_MAX;
	if (!spend_budget(checker, 0) || !check_type(checker, schema->types, value))
		return false;
	checker->depth++;
	bool valid = value->kind == ESC_UNKNOWN || check_choices(checker, schema, value);
	valid &= check_by_kind(checker, schema, value);
	valid &= check_alternatives(checker, schema, value);
	valid &= check(checker, schema->ref, value);
	checker->depth--;
	return valid;
}

bool esc_validate(const struct esc_validation *validation, const struct esc_schema *schema,
		  const struct esc_value *value) {
	struct checker checker = { .validation = validation };
	bool valid = check(&checker, schema, value);
	if (!schema || !has_given_up(&checker))
		return valid;
	if (checker.too_deep)
		esc_error(validation->diagnostics, validation->place,
			  "the schema has a $ref loop, or is too deep: %d levels is the limit",
			  ESC_VALIDATION_DEPTH_MAX);
	else
		esc_error(validation->diagnostics, validation->place,
			  "validation takes too long: %d steps is the limit",
			  ESC_VALIDATION_STEPS_MAX);
	return false;
}

void esc_report_type(struct esc_diagnostics *diagnostics, const struct esc_place *call,
		     const struct esc_value *value, unsigned expected) {
	bool quoting_helps = expected == ESC_TYPE(ESC_STRING) && esc_value_is_scalar(value);
	esc_error(diagnostics, esc_value_place(value, call),
		  "wrong type: %s where %s is expected%s", ESC_TYPES_NAME(esc_value_types(value)),
		  ESC_TYPES_NAME(expected),
		  quoting_helps ? "; nothing is converted, so quote it" : "");
}
