/* Debug lines, which say what the program is doing: `escfs -v` and `-o debug`. They are off until a
 * sink is set, and then cost one branch. A line may hold names, paths, outcomes and times. It never
 * holds a value, a token or a URL's query.
 *
 * Threads: any thread may write a line, so the sink must be safe to call from several at once. */
#pragma once

#include <stdatomic.h>

#include "core/base/clock.h"
#include "core/base/err.h"

/* The line has no newline, and is borrowed for the call. */
typedef void esc_debug_fn(const char *line);

/* One for the process, like standard error. Assign to it; NULL turns the lines off. */
extern esc_debug_fn *_Atomic esc_debug_sink;

#define esc_debug_is_on() __builtin_expect(esc_debug_sink != 0, 0)

/* As printf(). Control characters are escaped, so users' text cannot forge a line. The arguments
 * are not evaluated while the lines are off. */
#define esc_debug(...) esc_debug_since(0, __VA_ARGS__)

/* The same, and the line ends with the time since `start`, which is from esc_debug_start(). */
#define esc_debug_since(start, ...)                                                                \
	(esc_debug_is_on() ? esc_debug_write((start), __VA_ARGS__) : (void)0)
#define esc_debug_start() (esc_debug_is_on() ? esc_clock_monotonic() : 0)

/* "ok", or a name such as "ENOENT". A count is a success too. */
#define esc_debug_outcome(rc) esc_result_name(ESC_MIN((rc), 0))

ESC_PRINTF(2, 3) void esc_debug_write(int64_t start, const char *format, ...);
