/* fn::rotate::password */
#include "client/providers/common/rotator.h"
#include "core/lang/value/fields.h"

#define SPECIAL "!@#$%&*()-_=+[]{}<>:?"

enum {
	DEFAULT_LENGTH = 16
};

static const struct kind {
	const char *allowed, *minimum; /* the names of its inputs */
	const char *characters;        /* NULL for the special ones */
} kinds[] = {
	{ "lower", "minLower", ESC_LOWER },
	{ "upper", "minUpper", ESC_UPPER },
	{ "numeric", "minNumeric", ESC_DIGITS },
	{ "special", "minSpecial" },
};

static bool is_allowed(const struct esc_value *inputs, const struct kind *kind) {
	const struct esc_value *allowed = esc_field(inputs, kind->allowed);
	return !allowed || esc_value_is_true(allowed);
}

static const char *validate_inputs(const struct esc_value *inputs) {
	if (inputs->flags & ESC_HOLDS_UNKNOWN)
		return NULL;
	size_t required = 0;
	bool any = false;
	for (const struct kind *kind = kinds; kind < kinds + ESC_COUNT(kinds); kind++) {
		size_t minimum = esc_field_count(inputs, kind->minimum, 0);
		if (minimum && !is_allowed(inputs, kind))
			return "a kind of character that is turned off cannot have a minimum";
		required += minimum;
		any |= is_allowed(inputs, kind);
	}
	if (required > esc_field_count(inputs, "length", DEFAULT_LENGTH))
		return "the minimums add up to more than the length";
	return any ? NULL : "one of lower, upper, numeric and special must be true";
}

/* A character that was there twice would be drawn twice as often. */
static void add_distinct(struct esc_buf *alphabet, struct esc_str characters) {
	for (size_t i = 0; i < characters.len; i++)
		if (!alphabet->len || !memchr(alphabet->data, characters.ptr[i], alphabet->len))
			esc_buf_putc(alphabet, characters.ptr[i]);
}

static int shuffle(struct esc_buf *text, struct esc_err *err) {
	for (size_t left = text->len, at; left > 1; left--) {
		int rc = esc_random_below(left, &at, err);
		if (rc < 0)
			return rc;
		char last = text->data[left - 1];
		text->data[left - 1] = text->data[at];
		text->data[at] = last;
	}
	return 0;
}

static int rotate(struct esc_invocation *call, struct esc_err *err) {
	const struct esc_value *inputs = call->inputs;
	ESC_BUF(password);
	ESC_BUF(all);
	int rc = 0;
	for (size_t i = 0; rc == 0 && i < ESC_COUNT(kinds); i++) {
		if (!is_allowed(inputs, &kinds[i]))
			continue;
		ESC_BUF(own);
		add_distinct(&own, kinds[i].characters
					   ? esc_str_of(kinds[i].characters)
					   : esc_field_text_or(inputs, "overrideSpecial", SPECIAL));
		add_distinct(&all, esc_buf_str(&own));
		rc = own.failed || all.failed
			     ? esc_fail_memory(err)
			     : esc_random_text(&password, esc_buf_str(&own),
					       esc_field_count(inputs, kinds[i].minimum, 0), err);
	}
	size_t length = esc_field_count(inputs, "length", DEFAULT_LENGTH);
	if (rc == 0)
		rc = esc_random_text(&password, esc_buf_str(&all), length - password.len, err);
	if (rc == 0)
		rc = shuffle(&password, err);
	if (rc == 0)
		esc_state_advance_text(call, &password);
	return rc;
}

#define MINIMUM SCHEMA_RANGE(0, 100)

const struct esc_provider esc_password_rotator = {
	.name = "password",
	.inputs = SCHEMA_OBJECT(
		SCHEMA_NO_NAMES, SCHEMA_FIELD("length", SCHEMA_RANGE(8, 100)),
		SCHEMA_FIELD("lower", SCHEMA_BOOL), SCHEMA_FIELD("upper", SCHEMA_BOOL),
		SCHEMA_FIELD("numeric", SCHEMA_BOOL), SCHEMA_FIELD("special", SCHEMA_BOOL),
		SCHEMA_FIELD("minLower", MINIMUM), SCHEMA_FIELD("minUpper", MINIMUM),
		SCHEMA_FIELD("minNumeric", MINIMUM), SCHEMA_FIELD("minSpecial", MINIMUM),
		SCHEMA_FIELD("overrideSpecial", SCHEMA_PATTERN("^[ -~]*$"))),
	.state = SCHEMA_CURRENT_AND_PREVIOUS(SCHEMA_STRING),
	.outputs = SCHEMA_CURRENT_AND_PREVIOUS(SCHEMA_STRING),
	.rotate = rotate,
	.validate_inputs = validate_inputs,
};
