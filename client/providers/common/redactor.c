#include "client/providers/common/redactor.h"

#include "client/http/url.h"
#include "core/base/encoding.h"
#include "core/base/utf8.h"
#include "core/lang/value/json.h"

enum {
	/* A match of this many bytes counts as part of a secret, and not as chance. */
	PART_BYTES = 10,
	ENCODED_BYTES_MIN = 16,
	LINE_BYTES_MAX = 500,
};

static void hide(struct esc_redactor *redactor, struct esc_str secret) {
	size_t len = ESC_MIN(secret.len, PART_BYTES);
	for (size_t at = 0; len && at + len <= redactor->text.len; at++)
		if (memmem(secret.ptr, secret.len, redactor->text.ptr + at, len))
			memset(redactor->hidden + at, true, len);
}

/* Within longer text, the encoding of a secret depends on where a group of three bytes starts. */
static void hide_base64(struct esc_redactor *redactor, struct esc_str secret) {
	ESC_ARENA(arena);
	for (size_t skipped = 0; skipped < 3 && skipped + PART_BYTES <= secret.len; skipped++)
		hide(redactor, esc_base64_encode(&arena, esc_str_from(secret, skipped)));
}

void esc_redactor_add(struct esc_redactor *redactor, struct esc_str secret) {
	if (!secret.len)
		return;
	ESC_BUF(url);
	ESC_BUF(json);
	esc_url_add(&url, secret);
	esc_json_write_string(&json, secret);
	if (url.failed || json.failed) {
		memset(redactor->hidden, true, sizeof(redactor->hidden));
		return;
	}
	hide(redactor, secret);
	hide(redactor, esc_str_trim(secret));
	hide_base64(redactor, secret);
	hide(redactor, esc_buf_str(&url));
	hide(redactor, esc_str_slice(esc_buf_str(&json), 1, json.len - 1));
}

static void redact_nested(struct esc_redactor *redactor, const struct esc_value *value,
			  bool is_secret) {
	is_secret |= (value->flags & ESC_SECRET) != 0;
	if (esc_value_is_container(value) && (is_secret || value->flags & ESC_HOLDS_SECRET))
		for (size_t i = 0; i < value->count; i++)
			redact_nested(redactor, esc_value_child(value, i), is_secret);
	else if (is_secret && (value->kind == ESC_STRING || value->kind == ESC_NUMBER))
		esc_redactor_add(redactor, value->text);
}

void esc_redactor_add_value(struct esc_redactor *redactor, const struct esc_value *value) {
	if (value)
		redact_nested(redactor, value, false);
}

int esc_redactor_fail(struct esc_redactor *redactor, const struct esc_invocation *call, int rc,
		      struct esc_err *err) {
	esc_redactor_add_value(redactor, call->inputs);
	esc_redactor_add_value(redactor, call->state);
	ESC_BUF(line);
	size_t at = 0;
	while (at < redactor->text.len && line.len < LINE_BYTES_MAX) {
		struct esc_rune rune = esc_utf8_next(esc_str_from(redactor->text, at));
		if (redactor->hidden[at]) {
			if (at == 0 || !redactor->hidden[at - 1])
				esc_buf_puts(&line, "[secret]");
		} else if (rune.code != ' ' && esc_rune_is_displayable(rune)) {
			esc_buf_add(&line, esc_str_slice(redactor->text, at, at + rune.len));
		} else if (line.len && line.data[line.len - 1] != ' ') {
			esc_buf_putc(&line, ' ');
		}
		at += rune.len;
	}
	struct esc_str text = esc_str_trim(esc_buf_str(&line));
	return esc_fail(err, rc, "%.*s%s", (int)text.len, text.ptr,
			at < redactor->text.len ? "..." : "");
}

/* Hides each long run of letters and digits that has a digit, as hex and base64 do. */
static void hide_encoded(struct esc_redactor *redactor) {
	const struct esc_str text = redactor->text;
	for (size_t start = 0, end; start < text.len; start = end + 1) {
		bool has_digit = false;
		for (end = start; end < text.len && esc_is_alnum(text.ptr[end]); end++)
			has_digit |= esc_is_digit(text.ptr[end]);
		if (has_digit && end - start >= ENCODED_BYTES_MIN)
			memset(redactor->hidden + start, true, end - start);
	}
}

int esc_redactor_set_vendor_error(struct esc_redactor *redactor, const struct esc_invocation *call,
				  int rc, struct esc_err *err) {
	if (!call->vendor_error) {
		hide_encoded(redactor);
		return esc_redactor_fail(redactor, call, rc, err);
	}
	esc_err_clear(&call->vendor_error->text);
	return esc_redactor_fail(redactor, call, rc, &call->vendor_error->text);
}
