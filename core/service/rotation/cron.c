#include "core/service/rotation/cron.h"

#include "core/base/clock.h"

enum {
	MINUTE,
	HOUR,
	DAY,
	MONTH,
	WEEKDAY,
	FIELD_COUNT
};

enum {
	DAY_MINUTES = 24 * 60,
	/* The 29th of February may take forty years to fall on the same weekday. */
	HORIZON_DAYS = 41 * 366,
};

static const struct field {
	const char *noun;
	unsigned least, most;
	const char *names[12];
} fields[FIELD_COUNT] = {
	{ "minute", 0, 59 },
	{ "hour", 0, 23 },
	{ "day of the month", 1, 31 },
	{ "month",
	  1,
	  12,
	  { "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec" } },
	{ "day of the week", 0, 7, { "sun", "mon", "tue", "wed", "thu", "fri", "sat" } },
};

struct cron {
	uint64_t sets[FIELD_COUNT];
	bool is_starred[FIELD_COUNT];
};

static bool read_number(struct esc_str text, unsigned *ret) {
	*ret = 0;
	for (size_t i = 0; i < text.len; i++) {
		if (i >= 2 || !esc_is_digit(text.ptr[i]))
			return false;
		*ret = *ret * 10 + (unsigned)(text.ptr[i] - '0');
	}
	return text.len > 0;
}

static bool read_value(const struct field *field, struct esc_str text, unsigned *ret) {
	for (unsigned i = 0; i < ESC_COUNT(field->names) && field->names[i]; i++)
		if (esc_str_is_nocase(text, field->names[i])) {
			*ret = field->least + i;
			return true;
		}
	return read_number(text, ret) && *ret >= field->least && *ret <= field->most;
}

/* A star, a value or a range, with any step. A value with a step runs to the field's end. */
static bool read_item(const struct field *field, struct esc_str text, uint64_t *set) {
	struct esc_str range, stride, low, high;
	unsigned first = field->least, last = field->most, step = 1;
	bool has_step = esc_str_cut(text, '/', &range, &stride);
	if (has_step && (!read_number(stride, &step) || step == 0 || step > field->most))
		return false;
	if (!esc_str_is(range, "*")) {
		bool has_end = esc_str_cut(range, '-', &low, &high);
		if (!read_value(field, low, &first) || (has_end && !read_value(field, high, &last)))
			return false;
		if (!has_end && !has_step)
			last = first;
	}
	for (unsigned each = first; each <= last; each += step)
		*set |= UINT64_C(1) << each;
	return first <= last;
}

static struct esc_str next_word(struct esc_str *text) {
	size_t begin = 0;
	while (begin < text->len && text->ptr[begin] == ' ')
		begin++;
	struct esc_str word;
	if (!esc_str_cut(esc_str_from(*text, begin), ' ', &word, text))
		*text = ESC_STR("");
	return word;
}

static int parse(struct esc_str text, struct cron *ret, struct esc_err *err) {
	*ret = (struct cron){ 0 };
	struct esc_str words[FIELD_COUNT];
	for (size_t i = 0; i < FIELD_COUNT; i++)
		words[i] = next_word(&text);
	if (!words[FIELD_COUNT - 1].len || next_word(&text).len)
		return esc_fail(err, -EINVAL,
				"it needs five fields between spaces: minute, hour, day, month and "
				"day of the week, as in \"0 3 * * 1\"");
	for (size_t i = 0; i < FIELD_COUNT; i++) {
		struct esc_str item, rest = words[i];
		ret->is_starred[i] = esc_str_starts(rest, "*");
		for (bool more = true; more;) {
			more = esc_str_cut(rest, ',', &item, &rest);
			if (!read_item(&fields[i], item, &ret->sets[i]))
				return esc_fail(err, -EINVAL,
						"%s is not a valid %s, which runs from %u to %u",
						ESC_QUOTE(item), fields[i].noun, fields[i].least,
						fields[i].most);
		}
	}
	ret->sets[WEEKDAY] |= ret->sets[WEEKDAY] >> 7; /* Sunday has two numbers */
	return 0;
}

static bool has(const struct cron *cron, size_t field, int64_t value) {
	return cron->sets[field] >> value & 1;
}

/* As in cron(8): where both kinds of day are given, either will do. */
static bool has_day(const struct cron *cron, int64_t day) {
	struct tm date;
	gmtime_r(&(time_t){ day * DAY_MINUTES * 60 }, &date);
	bool by_month = has(cron, DAY, date.tm_mday), by_week = has(cron, WEEKDAY, date.tm_wday);
	return has(cron, MONTH, date.tm_mon + 1) &&
	       (cron->is_starred[DAY] || cron->is_starred[WEEKDAY] ? by_month && by_week
								   : by_month || by_week);
}

int esc_cron_next(struct esc_str text, int64_t after, int64_t *ret, struct esc_err *err) {
	struct cron cron;
	int rc = parse(text, &cron, err);
	int64_t start = after / (60 * ESC_SECOND) + 1, today = start / DAY_MINUTES;
	for (int64_t day = today; rc == 0 && day < today + HORIZON_DAYS; day++) {
		if (!has_day(&cron, day))
			continue;
		for (int64_t at = day == today ? start % DAY_MINUTES : 0; at < DAY_MINUTES; at++)
			if (has(&cron, HOUR, at / 60) && has(&cron, MINUTE, at % 60)) {
				*ret = (day * DAY_MINUTES + at) * 60 * ESC_SECOND;
				return 0;
			}
	}
	if (rc == 0)
		esc_err_prefix(err, "that day never comes");
	return esc_fail(err, -EINVAL, "invalid cron expression %s", ESC_QUOTE(text));
}
