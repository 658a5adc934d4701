/* Clocks, deadlines, and the parsing of durations and times. All are in nanoseconds. The functions
 * are thread-safe. */
#pragma once

#include <stdint.h>
#include <time.h>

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
static inline int64_t esc_clock_steady(void) {
	return esc_clock_read(CLOCK_MONOTONIC);
}

static inline struct timespec esc_timespec(int64_t time) {
	return (struct timespec){ .tv_sec = time / ESC_SECOND, .tv_nsec = time % ESC_SECOND };
}
