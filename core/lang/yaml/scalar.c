#include "core/lang/yaml/scalar.h"

#include <time.h>

#include "core/base/encoding.h"
#include "core/lang/value/number.h"

#define CORE_TAG "tag:yaml.org,2002:"

static bool is_infinite_or_nan(struct esc_str text) {
	if (text.len != 4 && text.len != 5)
		return false;
	struct esc_str magnitude = esc_str_from(text, esc_is_one_of(text.ptr[0], "+-"));
	return magnitude.ptr[0] == '.' && (esc_str_is_among(magnitude, ".inf .Inf .INF") ||
					   esc_str_is_among(text, ".nan .NaN .NAN"));
}

static struct esc_scalar read_word(struct esc_str text) {
	bool may_be_word = text.len == 0 ||
			   (text.len <= strlen("false") && esc_is_one_of(text.ptr[0], "~nNtTfF"));
	if (may_be_word && (text.len == 0 || esc_str_is_among(text, "~ null Null NULL")))
		return (struct esc_scalar){ ESC_NULL, ESC_STR("") };
	if (may_be_word && esc_str_is_among(text, "true True TRUE"))
		return (struct esc_scalar){ ESC_BOOL, ESC_STR("true") };
	if (may_be_word && esc_str_is_among(text, "false False FALSE"))
		return (struct esc_scalar){ ESC_BOOL, ESC_STR("false") };
	return (struct esc_scalar){ ESC_STRING, text };
}

static struct esc_scalar read_plain(struct esc_arena *arena, struct esc_str text) {
	struct esc_str number;
	if (esc_integer_read(arena, text, &number) || esc_float_read(arena, text, &number))
		return (struct esc_scalar){ ESC_NUMBER, number };
	return read_word(text);
}

static bool starts_like_date(struct esc_str text) {
	for (size_t i = 0; i < strlen("2001"); i++)
		if (i >= text.len || !esc_is_digit(text.ptr[i]))
			return false;
	return text.len >= strlen("2001-1-1") && text.ptr[4] == '-' && esc_is_digit(text.ptr[5]);
}

/* The text must be NUL-terminated. */
static bool is_timestamp(struct esc_str text) {
	struct tm time = { 0 };
	const char *end = text.ptr + text.len;
	const char *at = starts_like_date(text) ? strptime(text.ptr, "%Y-%m-%d", &time) : NULL;
	int day = time.tm_mday;
	(void)timegm(&time); /* moves a day that the month does not have */
	if (!at || time.tm_mday != day)
		return false;
	if (!esc_is_one_of(*at, "Tt "))
		return at == end;

	bool zoned = *at != ' ';
	at = strptime(at + 1, "%H:%M:%S", &time);
	if (at && at[0] == '.' && esc_is_digit(at[1]))
		at += 1 + strspn(at + 1, "0123456789");
	return (at && zoned ? strptime(at, "%z", &time) : at) == end;
}

static bool read_tagged_float(struct esc_arena *arena, struct esc_str text, struct esc_str *ret) {
	struct esc_str integer;
	if (!esc_integer_read(arena, text, &integer))
		return esc_float_read(arena, text, ret);
	const struct esc_str largest = ESC_STR("9223372036854775807");
	return esc_number_compare(integer, largest) <= 0 && esc_float_read(arena, integer, ret);
}

static const char *read_tagged(struct esc_arena *arena, struct esc_str text, struct esc_str type,
			       struct esc_scalar *ret) {
	struct esc_str bytes;
	bool fits = true;
	*ret = (struct esc_scalar){ ESC_STRING, text };
	if (esc_str_is_among(type, "int float")) {
		ret->kind = ESC_NUMBER;
		fits = esc_str_is(type, "int") ? esc_integer_read(arena, text, &ret->text)
					       : read_tagged_float(arena, text, &ret->text);
	} else if (esc_str_is_among(type, "bool null")) {
		*ret = read_word(text);
		fits = ret->kind == (esc_str_is(type, "bool") ? ESC_BOOL : ESC_NULL);
	} else if (esc_str_is(type, "binary")) {
		fits = esc_base64_decode(arena, text, &bytes);
	} else if (esc_str_is(type, "timestamp")) {
		fits = is_timestamp(esc_arena_copy(arena, text));
	}
	return fits ? NULL : "the text is not of the type that its tag names";
}

const char *esc_scalar_read(struct esc_arena *arena, struct esc_str text, const char *tag,
			    bool plain, struct esc_scalar *ret) {
	bool tagged = tag && strcmp(tag, "!") != 0;
	if (tagged && esc_str_starts(esc_str_of(tag), CORE_TAG))
		return read_tagged(arena, text, esc_str_of(tag + strlen(CORE_TAG)), ret);
	if (tagged || !plain) {
		*ret = (struct esc_scalar){ ESC_STRING, text };
		return NULL;
	}
	if (is_infinite_or_nan(text))
		return "JSON has no infinity or NaN; quote it to make it a string";
	*ret = read_plain(arena, text);
	return NULL;
}

/* Accepts more than our reader does: also YAML 1.1's base 60, and numbers too large for us. */
static bool looks_numeric(struct esc_str text) {
	size_t at = 0, points = 0;
	while (at < text.len && esc_is_one_of(text.ptr[at], "+-._"))
		points += text.ptr[at++] == '.';
	if (at == text.len || !esc_is_digit(text.ptr[at]))
		return false;
	if (text.ptr[at] == '0' && at + 1 < text.len && esc_is_one_of(text.ptr[at + 1], "_xXoObB"))
		return true;
	for (; at < text.len; at++) {
		if (!esc_is_one_of(text.ptr[at], "0123456789_+-.:eE"))
			return false;
		points += text.ptr[at] == '.';
	}
	return points <= 1;
}

bool esc_scalar_looks_typed(struct esc_str text) {
	static const char older_words[] = "y Y yes Yes YES n N no No NO on On ON off Off OFF << =";
	return read_word(text).kind != ESC_STRING || is_infinite_or_nan(text) ||
	       (text.len <= strlen("yes") && esc_str_is_among(text, older_words)) ||
	       looks_numeric(text) || starts_like_date(text);
}
