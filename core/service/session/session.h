/* Opened environments, kept for their openers to read. Threads may share them. */
#pragma once

#include "core/service/env/open.h"

#define ESC_SESSION_DEFAULT (3600 * ESC_SECOND)
#define ESC_SESSION_LONGEST (24 * ESC_SESSION_DEFAULT)

struct esc_sessions;

/* NULL if memory is short. */
struct esc_sessions *esc_sessions_new(void);
/* Accepts NULL. */
void esc_sessions_free(struct esc_sessions *sessions);
size_t esc_sessions_count(struct esc_sessions *sessions);
/* Drops those that have expired. The server calls it now and then while there are any. */
void esc_sessions_sweep(struct esc_sessions *sessions);

/* Opens as esc_open() does, for the wish's lifetime or until a credential expires. The id,
 * and nothing else, is in the request's arena. */
int esc_session_open(struct esc_service *service, struct esc_sessions *sessions,
		     const struct esc_caller *caller, const struct esc_open_request *request,
		     struct esc_str *ret_id, struct esc_err *err);

struct esc_session_reading {
	const struct esc_name *name; /* as it was opened */
	struct esc_str id;
	struct esc_str property; /* a path; empty for everything */
	struct esc_arena *arena;
};

/* Checks the caller again, and records the read. To anyone but its opener, a session is -ENOENT.
 * The value lasts as long as the arena. */
int esc_session_read(struct esc_service *service, struct esc_sessions *sessions,
		     const struct esc_caller *caller, const struct esc_session_reading *reading,
		     const struct esc_value **ret, struct esc_err *err);
