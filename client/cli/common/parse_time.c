/* A time as a user types it. */
#include "client/cli/common/io.h"

/* Each of these moves past what it has read. */

static bool take_char(const char **at, const char *set) {
	bool found = esc_is_one_of(**at, set);
	*at += found;
	return found;
}

static bool take_number(const char **at, int digits, int most, int *ret) {
	for (*ret = 0; digits > 0 && esc_is_digit(**at); digits--)
		*ret = *ret * 10 + (*(*at)++ - '0');
	return digits == 0 && *ret <= most;
}

static bool take_date(const char **at, struct tm *parts) {
	if (!take_number(at, 4, 9999, &parts->tm_year) || !take_char(at, "-") ||
	    !take_number(at, 2, 12, &parts->tm_mon) || !take_char(at, "-") ||
	    !take_number(at, 2, 31, &parts->tm_mday))
		return false;
	parts->tm_year -= 1900;
	parts->tm_mon--;
	/* A day that does not exist spills into another month. */
	struct tm normal = *parts;
	timegm(&normal);
	return normal.tm_mon == parts->tm_mon;
}

static bool take_clock(const char **at, struct tm *parts, int64_t *fraction) {
	if (!take_number(at, 2, 23, &parts->tm_hour) || !take_char(at, ":") ||
	    !take_number(at, 2, 59, &parts->tm_min))
		return false;
	if (!take_char(at, ":"))
		return true;
	if (!take_number(at, 2, 60, &parts->tm_sec))
		return false;
	if (!take_char(at, "."))
		return true;
	const char *start = *at;
	for (int64_t unit = ESC_SECOND / 10; esc_is_digit(**at); unit /= 10)
		*fraction += (*(*at)++ - '0') * unit;
	return *at > start;
}

static bool take_zone(const char **at, int *ret_seconds) {
	int sign = **at == '-' ? -1 : 1, hours, minutes;
	if (take_char(at, "Zz"))
		return true;
	if (!take_char(at, "+-") || !take_number(at, 2, 23, &hours) || !take_char(at, ":") ||
	    !take_number(at, 2, 59, &minutes))
		return false;
	*ret_seconds = sign * (hours * 60 + minutes) * 60;
	return true;
}

bool esc_parse_time(const char *text, bool utc, int64_t *ret) {
	int64_t ago, fraction = 0;
	if (esc_duration_parse(esc_str_of(text), &ago)) {
		*ret = esc_clock_wall() - ago;
		return true;
	}
	struct tm parts = { .tm_isdst = -1 };
	int offset = 0;
	if (!take_date(&text, &parts) ||
	    (*text && (!take_char(&text, "Tt ") || !take_clock(&text, &parts, &fraction))))
		return false;
	bool has_zone = *text;
	if (has_zone && (!take_zone(&text, &offset) || *text))
		return false;
	/* What nanoseconds cannot count lies beyond every event anyway. */
	int64_t seconds = (int64_t)(utc || has_zone ? timegm(&parts) : mktime(&parts)) - offset;
	int64_t most = INT64_MAX / ESC_SECOND - 1;
	*ret = ESC_MIN(ESC_MAX(seconds, -most), most) * ESC_SECOND + fraction;
	return true;
}
