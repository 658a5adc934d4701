#include "core/format/encodings.h"

#include <limits.h>

#include "core/base/encoding.h"
#include "core/base/utf8.h"
#include "core/lang/value/escape.h"

enum {
	GROUP_BYTES = 3,
	GROUP_DIGITS = 4,
	DIGIT_BITS = 6,
};

/* Encoders differ in what they escape beyond what they must. */
static const struct json_style {
	const char *also; /* as \uXXXX */
	bool is_ascii, is_upper, escapes_slash;
} json_styles[] = {
	{ "" },                     /* JavaScript, jq, Rust, Jackson */
	{ "\x7f", true },           /* Python */
	{ "<>&" },                  /* Go */
	{ "<>&='" },                /* Gson */
	{ "", true, false, true },  /* PHP */
	{ "<>&'+`\"", true, true }, /* .NET */
};

static const struct url_style {
	const char *kept; /* besides letters and digits */
	bool has_plus, is_lower;
} url_styles[] = {
	{ "-._~" },                 /* RFC 3986 */
	{ "-._~", false, true },    /* curl */
	{ "-._~", true },           /* forms in Go and Python */
	{ "-._~", true, true },     /* and in curl */
	{ "-._~/" },                /* Python's quote() */
	{ "-._~!*'()" },            /* encodeURIComponent() */
	{ "-._~!*'();/?:@&=+$,#" }, /* encodeURI() */
	{ "-._~$&+,;=" },           /* the password of a URL in Go */
	{ "-._*", true },           /* forms in Java and browsers */
	{ "-._", true },            /* PHP */
};

struct form_list {
	struct esc_encodings *encodings;
	size_t first; /* the index of this secret's first form */
	struct esc_str secret;
	struct esc_arena *arena;
};

static void collect(const struct form_list *form_list, struct esc_str text, bool is_base64) {
	struct esc_encodings *encodings = form_list->encodings;
	bool is_known = esc_str_eq(text, form_list->secret);
	for (size_t i = form_list->first; !is_known && i < encodings->count; i++)
		is_known = esc_str_eq(text, encodings->items[i].text);
	if (is_known)
		return;
	struct esc_encoded encoded = { esc_arena_copy(form_list->arena, text), is_base64 };
	ESC_APPEND(form_list->arena, encodings->items, encodings->count, encoded);
}

static void write_hex(struct esc_buf *buf, const char *prefix, uint32_t number, unsigned digits,
		      bool is_upper) {
	esc_buf_puts(buf, prefix);
	while (digits--)
		esc_buf_putc(buf, (is_upper ? "0123456789ABCDEF"
					    : "0123456789abcdef")[number >> 4 * digits & 15]);
}

static void write_json(struct esc_buf *buf, struct esc_str text, const struct json_style *style) {
	for (struct esc_rune rune; text.len; text = esc_str_from(text, rune.len)) {
		rune = esc_utf8_next(text);
		bool is_chosen = esc_is_one_of(text.ptr[0], style->also);
		char letter = esc_escape_letter(rune.code, ESC_JSON_ESCAPES);
		if (rune.code == '/')
			letter = style->escapes_slash ? '/' : '\0';
		if (letter && !is_chosen) {
			esc_buf_add(buf, (struct esc_str){ (char[]){ '\\', letter }, 2 });
		} else if (style->is_ascii && rune.code > 0xffff) {
			write_hex(buf, "\\u", 0xd800 + ((rune.code - 0x10000) >> 10), 4,
				  style->is_upper);
			write_hex(buf, "\\u", 0xdc00 + (rune.code & 0x3ff), 4, style->is_upper);
		} else if (is_chosen || rune.code < ' ' || !rune.valid ||
			   (style->is_ascii && rune.code >= 0x80)) {
			write_hex(buf, "\\u", rune.code, 4, style->is_upper);
		} else {
			esc_buf_add(buf, esc_str_slice(text, 0, rune.len));
		}
	}
}

static void write_url(struct esc_buf *buf, struct esc_str text, const struct url_style *style) {
	for (size_t i = 0; i < text.len; i++) {
		unsigned char byte = (unsigned char)text.ptr[i];
		if (esc_is_alnum(byte) || esc_is_one_of(byte, style->kept))
			esc_buf_putc(buf, text.ptr[i]);
		else if (byte == ' ' && style->has_plus)
			esc_buf_putc(buf, '+');
		else
			write_hex(buf, "%", byte, 2, !style->is_lower);
	}
}

/* Some encoders leave a secret's own %XX as it is, and the mask then reads it as one byte. */
static void add_decoded(const struct form_list *form_list) {
	const struct esc_str secret = form_list->secret;
	ESC_BUF(text);
	for (size_t i = 0; i < secret.len; i++) {
		int byte = esc_escape_value(esc_str_from(secret, i));
		esc_buf_putc(&text, (char)(byte < 0 ? secret.ptr[i] : byte));
		i += byte < 0 ? 0 : ESC_ESCAPE_BYTES - 1;
	}
	if (text.len >= ESC_MASKED_BYTES_MIN)
		collect(form_list, esc_buf_str(&text), false);
	form_list->arena->exhausted |= text.failed;
}

int esc_escape_value(struct esc_str text) {
	if (text.len < ESC_ESCAPE_BYTES || text.ptr[0] != '%')
		return -1;
	int high = esc_hex_value(text.ptr[1]), low = esc_hex_value(text.ptr[2]);
	return high < 0 || low < 0 ? -1 : high << 4 | low;
}

static void add_escaped(const struct form_list *form_list) {
	ESC_BUF(text);
	for (size_t i = 0; i < ESC_COUNT(json_styles) + ESC_COUNT(url_styles) && !text.failed;
	     i++) {
		esc_buf_clear(&text);
		if (i < ESC_COUNT(json_styles))
			write_json(&text, form_list->secret, &json_styles[i]);
		else
			write_url(&text, form_list->secret,
				  &url_styles[i - ESC_COUNT(json_styles)]);
		collect(form_list, esc_buf_str(&text), false);
	}
	form_list->arena->exhausted |= text.failed;
}

/* In the standard alphabet, and in the one for URLs. */
static void collect_digits(const struct form_list *form_list, struct esc_str digits) {
	if (digits.len < GROUP_DIGITS)
		return;
	collect(form_list, digits, true);
	ESC_BUF(other);
	esc_buf_add(&other, digits);
	for (size_t i = 0; i < other.len; i++)
		if (esc_is_one_of(other.data[i], "+/"))
			other.data[i] = other.data[i] == '+' ? '-' : '_';
	form_list->arena->exhausted |= other.failed;
	if (!other.failed)
		collect(form_list, esc_buf_str(&other), true);
}

/* The secret may be a part of what is encoded, as in `user:password`, and so start at any byte of a
 * group. Only the digits that have no bits of its neighbours are certain. */
static void add_base64(const struct form_list *form_list) {
	ESC_ARENA(scratch);
	ESC_BUF(shifted);
	for (size_t shift = 0; shift < GROUP_BYTES; shift++) {
		esc_buf_clear(&shifted);
		esc_buf_repeat(&shifted, '\0', shift);
		esc_buf_add(&shifted, form_list->secret);
		struct esc_str digits = esc_base64_encode(&scratch, esc_buf_str(&shifted));
		form_list->arena->exhausted |= shifted.failed || scratch.exhausted;
		if (form_list->arena->exhausted)
			return;
		size_t begin = (shift * CHAR_BIT + DIGIT_BITS - 1) / DIGIT_BITS;
		collect_digits(form_list,
			       esc_str_slice(digits, begin, shifted.len * CHAR_BIT / DIGIT_BITS));
		collect_digits(form_list,
			       esc_str_from(digits, begin)); /* where nothing follows it */
	}
}

void esc_encodings_add(struct esc_encodings *encodings, struct esc_str secret,
		       struct esc_arena *arena) {
	const struct form_list form_list = {
		.encodings = encodings, .first = encodings->count, .secret = secret, .arena = arena
	};
	if (!esc_str_is_word(secret, "-._"))
		add_escaped(&form_list);
	add_decoded(&form_list);
	add_base64(&form_list);
}
