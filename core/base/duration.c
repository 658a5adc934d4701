/* Parses durations and times. */

#include "core/base/clock.h"
#include "core/base/macros.h"

#define HOUR (3600 * ESC_SECOND)

static int64_t unit_of(struct esc_str name) {
	static const struct {
		const char *name;
		int64_t length;
	} units[] = {
		{ "ns", 1 },         { "us", 1000 },
		{ "µs", 1000 },      { "ms", ESC_MILLISECOND },
		{ "s", ESC_SECOND }, { "m", 60 * ESC_SECOND },
		{ "h", HOUR },       { "d", 24 * HOUR },
		{ "w", 168 * HOUR },
	};
	for (size_t i = 0; i < ESC_COUNT(units); i++)
		if (esc_str_is(name, units[i].name))
			return units[i].length;
	return 0;
}

/* Takes the characters of a number from the front or, if not `numeric`, all others. */
static struct esc_str take(struct esc_str *text, bool numeric) {
	size_t len = 0;
	while (len < text->len && esc_is_one_of(text->ptr[len], "0123456789.") == numeric)
		len++;
	struct esc_str taken = esc_str_slice(*text, 0, len);
	*text = esc_str_from(*text, len);
	return taken;
}

static bool add_term(struct esc_str number, int64_t unit, int64_t *sum) {
	struct esc_str whole, fraction;
	esc_str_cut(number, '.', &whole, &fraction);
	int64_t term = 0;
	for (size_t i = 0; i < whole.len; i++)
		if (__builtin_mul_overflow(term, 10, &term) ||
		    __builtin_add_overflow(term, (whole.ptr[i] - '0') * unit, &term))
			return false;
	int64_t part = 0;
	for (size_t i = fraction.len; i-- > 0;) {
		if (!esc_is_digit(fraction.ptr[i]))
			return false;
		part = (part + (fraction.ptr[i] - '0') * unit) / 10;
	}
	return (whole.len || fraction.len) && !__builtin_add_overflow(term, part, &term) &&
	       !__builtin_add_overflow(*sum, term, sum);
}

bool esc_duration_parse(struct esc_str text, int64_t *ret) {
	int64_t sum = 0;
	do {
		struct esc_str number = take(&text, true);
		int64_t unit = unit_of(take(&text, false));
		if (!unit || !add_term(number, unit, &sum))
			return false;
	} while (text.len);
	*ret = sum;
	return true;
}

static bool read_seconds(struct esc_str text, int64_t *ret) {
	char terminated[64] = "";
	if (!text.len || text.len >= sizeof(terminated))
		return false;
	memcpy(terminated, text.ptr, text.len);
	struct tm parts = { 0 };
	const char *at = strptime(terminated, "%Y-%m-%dT%H:%M:%S", &parts);
	if (at && *at == '.')
		at += 1 + strspn(at + 1, "0123456789");
	if (!at || strptime(at, "%z", &parts) != terminated + text.len)
		return false;
	long offset = parts.tm_gmtoff;
	int day = parts.tm_mday; /* timegm() changes it if the month is too short */
	*ret = (int64_t)timegm(&parts) - offset;
	return *ret > 0 && parts.tm_mday == day;
}

bool esc_time_parse(struct esc_str text, int64_t *ret) {
	int64_t seconds;
	if (!read_seconds(text, &seconds))
		return false;
	*ret = ESC_MIN(seconds, INT64_MAX / ESC_SECOND / 2) * ESC_SECOND;
	return true;
}

bool esc_time_parse_exactly(struct esc_str text, int64_t *ret) {
	int64_t seconds;
	return read_seconds(text, &seconds) && !__builtin_mul_overflow(seconds, ESC_SECOND, ret);
}
