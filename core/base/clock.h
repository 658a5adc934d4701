/* Clocks, deadlines, and the parsing of durations and times. All are in nanoseconds. The functions
 * are thread-safe. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>
#include <time.h>

#include "core/base/macros.h"
#include "core/base/str.h"

#define ESC_MILLISECOND INT64_C(1000000)
#define ESC_SECOND (1000 * ESC_MILLISECOND)

static inline int64_t esc_clock_read(clockid_t clock) {
	struct timespec now;
	clock_gettime(clock, &now);
	return now.tv_sec * ESC_SECOND + now.tv_nsec;
}

/* The time since 1970. */
static inline int64_t esc_clock_wall(void) {
	return esc_clock_read(CLOCK_REALTIME);
}

/* The monotonic clock, for deadlines. */
static inline int64_t esc_clock_monotonic(void) {
	return esc_clock_read(CLOCK_MONOTONIC);
}

static inline struct timespec esc_timespec(int64_t time) {
	return (struct timespec){ .tv_sec = time / ESC_SECOND, .tv_nsec = time % ESC_SECOND };
}

/* When to give up waiting for something outside this process. */
struct esc_deadline {
	int64_t at;                   /* on the steady clock */
	const atomic_bool *abandoned; /* if set, the deadline is now; may be NULL */
};

static inline int64_t esc_deadline_left(struct esc_deadline deadline) {
	if (deadline.abandoned && *deadline.abandoned)
		return 0;
	int64_t left = deadline.at - esc_clock_monotonic();
	return ESC_MAX(left, 0);
}

/* The timeout for poll() in milliseconds, short enough to notice `abandoned`. 0 once the deadline
 * has passed. */
static inline int esc_deadline_poll_timeout(struct esc_deadline deadline) {
	int64_t left = (esc_deadline_left(deadline) + ESC_MILLISECOND - 1) / ESC_MILLISECOND;
	return (int)ESC_MIN(left, 100);
}

/* Parses numbers with units, such as 7d, 1h30m or 1.5s. The units are w, d, h, m, s, ms, us and ns,
 * and a day is 24 hours. False for anything else, and past about 292 years. */
bool esc_duration_parse(struct esc_str text, int64_t *ret);
/* Reads RFC 3339, to the second, as nanoseconds since 1970. A time after 2116 is clamped, so that a
 * duration can be added to it without overflow. */
bool esc_time_parse(struct esc_str text, int64_t *ret);
/* esc_time_parse() without the clamping. False after 2262. */
bool esc_time_parse_exactly(struct esc_str text, int64_t *ret);
