/* Schemas, and the patterns in them. */
#include "core/lang/schema/schema.h"
#include "core/base/utf8.h"
#include "core/lang/value/json.h"
#include "tests/fuzz/target.h"

enum {
	STEPS_MAX = 20 * 1000
};

/* A schema and a value, in JSON. The value is refused just if a reason is given. */
TARGET(schema) {
	const struct esc_text source = { ESC_STR("schema"), ESC_STR("") };
	const struct esc_place place = esc_text_start(&source);
	const struct esc_value_builder maker = { arena, &place };
	const struct esc_value *written, *value;
	if (esc_json_read(&maker, next_part(arena, &input), &written, NO_ERR) < 0 ||
	    esc_json_read(&maker, input, &value, NO_ERR) < 0)
		return;
	struct esc_diagnostics diagnostics = { arena };
	const struct esc_schema *schema = esc_schema_compile(written, &place, &diagnostics);
	REQUIRE(!schema == (diagnostics.errors > 0));
	if (!schema)
		return;
	const struct esc_validation validation = { &diagnostics, &place, &(int64_t){ STEPS_MAX } };
	bool fits = esc_validate(&validation, schema, value);
	REQUIRE(fits == (diagnostics.errors == 0));
	/* What is foretold of a value must hold for every one that fits. */
	REQUIRE(!fits || esc_schema_types(schema) & ESC_TYPE(value->kind));
}

/* A pattern and a subject. Any text, with its punctuation escaped, also matches itself. */
TARGET(pattern) {
	const struct esc_pattern *pattern;
	const char *problem = esc_pattern_compile(arena, next_part(arena, &input), &pattern);
	if (problem)
		REQUIRE(is_fit_message(problem));
	else
		esc_pattern_matches(pattern, input, &(int64_t){ STEPS_MAX });

	if (input.len > 100 || !esc_utf8_is_valid(input))
		return;
	ESC_BUF(literal);
	esc_buf_putc(&literal, '^');
	for (size_t i = 0; i < input.len; i++) {
		if (esc_is_one_of(input.ptr[i], "\\.+*?()|[]{}^$"))
			esc_buf_putc(&literal, '\\');
		esc_buf_putc(&literal, input.ptr[i]);
	}
	esc_buf_putc(&literal, '$');
	REQUIRE(!esc_pattern_compile(arena, esc_buf_str(&literal), &pattern));
	REQUIRE(esc_pattern_matches(pattern, input, &(int64_t){ STEPS_MAX }));
}
