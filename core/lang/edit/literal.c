#include "core/lang/edit/literal.h"

#include "core/base/encoding.h"
#include "core/base/utf8.h"
#include "core/lang/parse/parse.h"
#include "core/lang/value/json.h"
#include "core/lang/value/number.h"
#include "core/lang/yaml/yaml_write.h"

struct writer {
	struct esc_buf *buf;
	struct esc_arena *scratch;
	const struct esc_cipher *cipher;
	struct esc_err *err;
};

struct esc_str esc_literal_escape(struct esc_arena *arena, struct esc_str text) {
	ESC_BUF(escaped);
	for (size_t i = 0; i < text.len; i++)
		esc_buf_repeat(&escaped, text.ptr[i], text.ptr[i] == '$' ? 2 : 1);
	return esc_buf_to_arena(&escaped, arena);
}

bool esc_literal_keeps_number(struct esc_arena *arena, struct esc_str number) {
	struct esc_str text;
	return (esc_integer_read(arena, number, &text) || esc_float_read(arena, number, &text)) &&
	       esc_str_eq(text, number);
}

void esc_literal_write_text(struct esc_buf *buf, struct esc_str text) {
	ESC_ARENA(scratch);
	esc_yaml_write_quoted(buf, esc_literal_escape(&scratch, text));
	buf->failed |= scratch.exhausted;
}

int esc_literal_write_ciphertext(struct esc_buf *buf, const struct esc_cipher *cipher,
				 struct esc_str plaintext, struct esc_err *err) {
	ESC_ARENA(scratch);
	struct esc_str text;
	int rc = esc_envelope_seal(cipher, &scratch, plaintext, &text, err);
	if (rc < 0)
		return rc;
	esc_buf_puts(buf, "{" ESC_CIPHERTEXT_KEY ": ");
	esc_buf_add(buf, text);
	esc_buf_putc(buf, '}');
	return 0;
}

static void open_call(const struct writer *writer, enum esc_function function) {
	esc_buf_printf(writer->buf, "{%s: ", esc_function_name(function));
}

static int write_string(const struct writer *writer, struct esc_str text, bool secret) {
	int rc = 0;
	if (secret) {
		open_call(writer, ESC_FN_SECRET);
		rc = esc_literal_write_ciphertext(writer->buf, writer->cipher, text, writer->err);
		esc_buf_putc(writer->buf, '}');
	} else if (esc_utf8_is_valid(text)) {
		esc_literal_write_text(writer->buf, text);
	} else {
		open_call(writer, ESC_FN_FROM_BASE64);
		esc_literal_write_text(writer->buf, esc_base64_encode(writer->scratch, text));
		esc_buf_putc(writer->buf, '}');
	}
	return rc;
}

static int write_through_json(const struct writer *writer, const struct esc_value *value,
			      bool secret) {
	ESC_BUF(json);
	esc_json_write(&json, value, 0);
	writer->buf->failed |= json.failed;
	open_call(writer, ESC_FN_FROM_JSON);
	int rc = write_string(writer, esc_buf_str(&json), secret);
	esc_buf_putc(writer->buf, '}');
	return rc;
}

static bool survives_json(const struct esc_value *value) {
	if (!esc_value_is_container(value))
		return esc_value_is_scalar(value) && esc_utf8_is_valid(value->text);
	for (size_t i = 0; i < value->count; i++)
		if ((value->kind == ESC_OBJECT && !esc_utf8_is_valid(value->members[i].key)) ||
		    !survives_json(esc_value_child(value, i)))
			return false;
	return true;
}

/* Whether the node, written as itself, reads back the same. */
static bool survives_yaml(const struct writer *writer, const struct esc_value *value) {
	if (value->kind == ESC_NUMBER)
		return esc_literal_keeps_number(writer->scratch, value->text);
	for (size_t i = 0; value->kind == ESC_OBJECT && i < value->count; i++) {
		struct esc_str key = value->members[i].key;
		if (esc_str_starts_nocase(key, ESC_FUNCTION_PREFIX) || !esc_utf8_is_valid(key))
			return false;
	}
	return value->kind != ESC_UNKNOWN;
}

static int write_value(const struct writer *writer, const struct esc_value *value, bool secret);

static int write_container(const struct writer *writer, const struct esc_value *value,
			   bool secret) {
	bool object = value->kind == ESC_OBJECT;
	if (!survives_yaml(writer, value))
		return esc_fail(writer->err, -EINVAL, "it has a part that no definition can hold");
	esc_buf_putc(writer->buf, object ? '{' : '[');
	for (size_t i = 0; i < value->count; i++) {
		esc_buf_puts(writer->buf, i ? ", " : "");
		if (object) {
			esc_literal_write_text(writer->buf, value->members[i].key);
			esc_buf_puts(writer->buf, ": ");
		}
		int rc = write_value(writer, esc_value_child(value, i), secret);
		if (rc < 0)
			return rc;
	}
	esc_buf_putc(writer->buf, object ? '}' : ']');
	return 0;
}

static int write_value(const struct writer *writer, const struct esc_value *value, bool secret) {
	secret |= value->flags & ESC_SECRET;
	if (value->kind == ESC_STRING)
		return write_string(writer, value->text, secret);
	if ((secret || !survives_yaml(writer, value)) && survives_json(value))
		return write_through_json(writer, value, secret || value->flags & ESC_HOLDS_SECRET);
	if (!esc_value_is_scalar(value))
		return write_container(writer, value, secret);
	esc_json_write(writer->buf, value, 0);
	return 0;
}

int esc_literal_write_object(struct esc_buf *buf, const struct esc_cipher *cipher,
			     const struct esc_value *object, struct esc_err *err) {
	if (object->kind != ESC_OBJECT)
		return esc_fail(err, -EINVAL, "it is %s, not an object",
				esc_kind_name(object->kind));
	ESC_ARENA(scratch);
	int rc = write_container(
		&(struct writer){ .buf = buf, .scratch = &scratch, .cipher = cipher, .err = err },
		object, object->flags & ESC_SECRET);
	buf->failed |= scratch.exhausted;
	return rc;
}
