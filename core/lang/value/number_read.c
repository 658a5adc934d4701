/* Reads YAML's spellings of numbers into their canonical text. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/lang/value/number.h"

enum {
	SAFE_DIGITS = 18, /* fit an int64, whatever they are */
	POSITIONAL_EXPONENT_MIN = -4,
	POSITIONAL_EXPONENT_MAX = 5,
	FLOAT_TEXT_SIZE = 48,
};

static bool is_canonical_integer(struct esc_str text) {
	for (size_t i = 0; i < text.len; i++)
		if (!esc_is_digit(text.ptr[i]))
			return false;
	return text.len <= SAFE_DIGITS && (text.ptr[0] != '0' || text.len == 1);
}

static bool starts_with_sign_or_digit(struct esc_str text) {
	return text.len && (esc_is_digit(text.ptr[0]) || text.ptr[0] == '+' || text.ptr[0] == '-');
}

/* A terminated copy without underscores. On failure it is empty, which parses as no number. */
static const char *without_underscores(struct esc_arena *arena, struct esc_str text) {
	char *copy = memchr(text.ptr, '\0', text.len) ? NULL : esc_arena_chars(arena, text.len);
	if (!copy)
		return "";
	char *end = copy;
	for (size_t i = 0; i < text.len; i++)
		if (text.ptr[i] != '_')
			*end++ = text.ptr[i];
	*end = '\0';
	return copy;
}

static char take_sign(const char **at) {
	if (!esc_is_one_of(**at, "+-"))
		return '\0';
	return *(*at)++;
}

static int take_base(const char **at) {
	if ((*at)[0] != '0')
		return 10;
	int letter = (*at)[1] | 0x20;
	if (!esc_is_one_of(letter, "xbo"))
		return 8;
	*at += 2;
	return letter == 'x' ? 16 : letter == 'b' ? 2 : 8;
}

bool esc_integer_read(struct esc_arena *arena, struct esc_str text, struct esc_str *ret) {
	if (!starts_with_sign_or_digit(text))
		return false;
	if (is_canonical_integer(text)) {
		*ret = text;
		return true;
	}
	const char *at = without_underscores(arena, text);
	bool sign_may_follow = at[0] == '0' && esc_is_one_of(at[1], "bo");
	char sign = take_sign(&at);
	int base = take_base(&at);
	if (sign_may_follow)
		sign = take_sign(&at);

	uint64_t magnitude = 0;
	do {
		int digit = esc_hex_value(*at);
		if (digit < 0 || digit >= base ||
		    __builtin_mul_overflow(magnitude, base, &magnitude) ||
		    __builtin_add_overflow(magnitude, digit, &magnitude))
			return false;
	} while (*++at);
	if (sign && magnitude > (uint64_t)INT64_MAX + (sign == '-'))
		return false;
	*ret = esc_arena_printf(arena, "%s%" PRIu64, sign == '-' && magnitude ? "-" : "",
				magnitude);
	return true;
}

static size_t take_digits(const char **at) {
	size_t count = strspn(*at, "0123456789");
	*at += count;
	return count;
}

static bool is_float(const char *at) {
	take_sign(&at);
	size_t digits = take_digits(&at);
	if (*at == '.') {
		at++;
		digits += take_digits(&at);
	}
	if (digits && esc_is_one_of(*at, "eE")) {
		at++;
		take_sign(&at);
		digits = take_digits(&at);
	}
	return digits && !*at;
}

static bool underscores_join_digits(struct esc_str text) {
	for (size_t i = 1; i < text.len; i++)
		if (text.ptr[i] == '_' && !(esc_is_digit(text.ptr[i - 1]) && i + 1 < text.len &&
					    esc_is_digit(text.ptr[i + 1])))
			return false;
	return true;
}

/* digits * 10^exponent */
struct rounded {
	uint64_t digits;
	int exponent;
};

static struct rounded round_to(double magnitude, int precision) {
	char text[FLOAT_TEXT_SIZE];
	(void)snprintf(text, sizeof(text), "%.*e", precision - 1, magnitude);
	struct rounded rounded = { 0 };
	const char *at = text;
	for (; *at != 'e'; at++)
		if (esc_is_digit(*at))
			rounded.digits = rounded.digits * 10 + (uint64_t)(*at - '0');
	rounded.exponent = (int)strtol(at + 1, NULL, 10) - (precision - 1);
	return rounded;
}

static bool reads_back(struct rounded rounded, double magnitude) {
	char text[FLOAT_TEXT_SIZE];
	(void)snprintf(text, sizeof(text), "%" PRIu64 "e%d", rounded.digits, rounded.exponent);
	return strtod(text, NULL) == magnitude;
}

static struct rounded shortest(double magnitude) {
	/* If DBL_DIG digits or fewer will do for a normal number, the others round to zeros. */
	for (int precision = magnitude < DBL_MIN ? 1 : DBL_DIG;; precision++) {
		struct rounded rounded = round_to(magnitude, precision);
		if (precision == DBL_DECIMAL_DIG || reads_back(rounded, magnitude))
			return rounded;
		/* Doubles lie twice as far apart above a power of two as below it, so there the
		 * nearest digits can miss where the next ones up do not. */
		rounded.digits++;
		if (reads_back(rounded, magnitude))
			return rounded;
	}
}

static struct esc_str float_text(struct esc_arena *arena, double number) {
	const char *sign = signbit(number) ? "-" : "";
	struct rounded rounded = shortest(*sign ? -number : number);
	for (; rounded.digits && rounded.digits % 10 == 0; rounded.exponent++)
		rounded.digits /= 10;
	char digits[FLOAT_TEXT_SIZE];
	int count = snprintf(digits, sizeof(digits), "%" PRIu64, rounded.digits);
	int whole = count + rounded.exponent, exponent = whole - 1;

	if (exponent < POSITIONAL_EXPONENT_MIN || exponent > POSITIONAL_EXPONENT_MAX)
		return esc_arena_printf(arena, "%s%c%s%se%+03d", sign, digits[0],
					count > 1 ? "." : "", digits + 1, exponent);
	if (whole <= 0)
		return esc_arena_printf(arena, "%s0.%.*s%s", sign, -whole, "00000", digits);
	if (whole >= count)
		return esc_arena_printf(arena, "%s%s%.*s", sign, digits, whole - count, "00000");
	return esc_arena_printf(arena, "%s%.*s.%s", sign, whole, digits, digits + whole);
}

bool esc_float_read(struct esc_arena *arena, struct esc_str text, struct esc_str *ret) {
	if (!starts_with_sign_or_digit(text) &&
	    !(text.len && text.ptr[0] == '.' && underscores_join_digits(text)))
		return false;
	const char *bare = without_underscores(arena, text);
	double number = is_float(bare) ? strtod(bare, NULL) : INFINITY;
	if (isinf(number))
		return false;
	*ret = float_text(arena, number);
	return true;
}
