/* fn::rotate::passphrase */
#include "client/providers/common/rotator.h"
#include "client/providers/rotators/words.h"
#include "core/base/utf8.h"
#include "core/lang/value/fields.h"

enum {
	DEFAULT_LENGTH = 5
};

static struct esc_str word_at(size_t index) {
	struct esc_str word, rest = esc_str_of(esc_words);
	do
		esc_str_cut(rest, ' ', &word, &rest);
	while (index--);
	return word;
}

static const char *validate_inputs(const struct esc_value *inputs) {
	struct esc_str separator = esc_field_text(inputs, "separator");
	return separator.ptr && esc_utf8_plain_length(separator) != 1
		       ? "the separator must be one character"
		       : NULL;
}

static int rotate(struct esc_invocation *call, struct esc_err *err) {
	bool capitalize = esc_value_is_true(esc_field(call->inputs, "capitalize"));
	ESC_BUF(phrase);
	for (size_t i = 0; i < esc_field_count(call->inputs, "length", DEFAULT_LENGTH); i++) {
		size_t index;
		int rc = esc_random_below(ESC_WORD_COUNT, &index, err);
		if (rc < 0)
			return rc;
		struct esc_str word = word_at(index);
		if (i)
			esc_buf_add(&phrase, esc_field_text_or(call->inputs, "separator", "-"));
		esc_buf_putc(&phrase, (char)(word.ptr[0] + (capitalize ? 'A' - 'a' : 0)));
		esc_buf_add(&phrase, esc_str_from(word, 1));
	}
	esc_state_advance_text(call, &phrase);
	return 0;
}

const struct esc_provider esc_passphrase_rotator = {
	.name = "passphrase",
	.inputs = SCHEMA_OBJECT(SCHEMA_NO_NAMES, SCHEMA_FIELD("length", SCHEMA_RANGE(3, 15)),
				STRING_FIELD("separator"), SCHEMA_FIELD("capitalize", SCHEMA_BOOL)),
	.state = SCHEMA_CURRENT_AND_PREVIOUS(SCHEMA_STRING),
	.outputs = SCHEMA_CURRENT_AND_PREVIOUS(SCHEMA_STRING),
	.rotate = rotate,
	.validate_inputs = validate_inputs,
};
