/* Functions return 0 or -errno, and explain a failure in an esc_err. Each caller on the way up may
 * put its own context in front. A message never holds a value. */
#pragma once

#include <errno.h>

#include "core/base/macros.h"
#include "core/base/str.h"

struct esc_err {
	char msg[1024]; /* starts zeroed; clear it after handling a failure */
};

/* Sets the message to "TEXT" or, if there is one already, to "TEXT: MESSAGE". */
ESC_PRINTF(2, 3) void esc_err_prefix(struct esc_err *err, const char *format, ...);
void esc_err_clear(struct esc_err *err);

/* Explains and yields `rc`. A macro, so that the static analyzer sees what is returned. */
#define esc_fail(err, rc, ...) (esc_err_prefix((err), __VA_ARGS__), (rc))
#define esc_fail_memory(err) esc_fail((err), -ENOMEM, "out of memory")

/* Explains a failed system call as "TEXT: REASON" and yields -errno. */
#define esc_fail_errno(err, ...) esc_negative(esc_err_from_errno((err), __VA_ARGS__))
ESC_PRINTF(2, 3) int esc_err_from_errno(struct esc_err *err, const char *format, ...);

static inline int esc_negative(int rc) {
	return rc < 0 ? rc : -EIO;
}

/* Users' text made fit for one line of a message: quoted, escaped, and cut if it is long.
 * The result lasts to the end of the statement. */
#define ESC_QUOTE(str) (esc_quote(str).text)
#define ESC_QUOTE_TEXT(text) ESC_QUOTE(esc_str_of(text))

struct esc_quoted {
	char text[300];
};

struct esc_quoted esc_quote(struct esc_str str);
