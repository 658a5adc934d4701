/* Functions return 0, -errno or an esc_code, and explain a failure in an esc_err. Each caller on
 * the way up may put its own context in front. A message never holds a value. */
#pragma once

#include <errno.h>

#include "core/base/macros.h"
#include "core/base/str.h"

/* Results that no errno describes. They lie outside errno's range, so that no failed system call
 * can be taken for one. Each has a row in err.c. */
enum esc_code {
	ESC_CAS_FAILED = -5000, /* a compare-and-swap lost: read again and retry. No message */
	ESC_WOULD_BLOCK,        /* a nonblocking call must be made again where it may block */
	ESC_PENDING,            /* work is under way elsewhere: call again when woken */
	ESC_STOP,               /* a visitor has seen enough. No failure, and no message */
	ESC_NO_CHANGE,          /* an edit found nothing to do */
	ESC_UNRESOLVED,         /* a value needs a provider, and there is no caller to run it for */
	/* A failure that may pass by itself, through which `stale=` serves a provider's last
	 * result. Any other failure of a provider is a refusal, which discards that result. */
	ESC_OUTAGE,
	ESC_OVERLOADED,       /* the server has no room for the request now */
	ESC_INCOMPLETE,       /* a listing gave all it could; the message names the first damage */
	ESC_USAGE,            /* a command line makes no sense. The exit status is 2 */
	ESC_WRONG_OWNER,      /* a directory belongs to another user */
	ESC_SCHEDULE_CHANGED, /* a schedule was edited while its rotation ran */
	ESC_VERIFIER_REFUSED, /* PostgreSQL wants a password in place of its verifier */
	ESC_ETCD_COMPACTED,   /* the revision is no longer in etcd's history */
	ESC_ETCD_TOKEN_REFUSED,
	ESC_ETCD_AUTH_IS_OFF,
};

/* A result as 0 or -errno, for the kernel. */
int esc_errno(int rc);
/* strerror() for a negative result. */
const char *esc_strerror(int rc);
/* "ok", or the name of the errno or code, such as "EACCES" or "OUTAGE". Unlike the numbers, the
 * names are the same on every architecture. What is unknown is EIO, in both directions. */
const char *esc_result_name(int rc);
int esc_result_parse(struct esc_str name);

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
