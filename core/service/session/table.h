/* Where sessions are kept, within bounds. Nothing here checks access. */
#pragma once

#include "core/service/env/open.h"

struct esc_sessions;

/* NULL if memory is short. */
struct esc_sessions *esc_sessions_new(void);
/* Accepts NULL. */
void esc_sessions_free(struct esc_sessions *sessions);
size_t esc_sessions_count(struct esc_sessions *sessions);
/* Drops those that have expired. The server calls it now and then while there are any. */
void esc_sessions_sweep(struct esc_sessions *sessions);

enum {
	ESC_SESSION_ID_BYTES = 16
};

struct esc_session_usage {
	size_t count, bytes;
};

/* A new session is never refused. Past the first bound its user's oldest are dropped, and past the
 * second the oldest of whoever has the most. */
struct esc_session_bounds {
	struct esc_session_usage of_user, of_all;
};

/* Immutable once it is in the table, and valid for as long as it is held. */
struct esc_session {
	struct esc_arena arena; /* which it lives in */
	char id[2 * ESC_SESSION_ID_BYTES + 1];
	uid_t uid;
	int64_t ends;       /* on the monotonic clock */
	struct esc_ref ref; /* of an org, for a definition that is not saved */
	struct esc_opened opened;

	/* The table's own. */
	atomic_size_t holders;
	struct esc_session *older, *newer;
};

#define ESC_SESSION(name) ESC_AUTO(esc_session_release) struct esc_session *(name) = NULL

/* NULL if memory is short. */
struct esc_sessions *esc_sessions_bounded(struct esc_session_bounds bounds);

/* A session with an id of its own, held, for the caller to fill in. */
int esc_session_new(struct esc_session **ret, struct esc_err *err);
/* The last release wipes the session. Accepts NULL, and sets the pointer to NULL. */
void esc_session_release(struct esc_session **session);

int esc_sessions_add(struct esc_sessions *sessions, struct esc_session *session,
		     struct esc_err *err);
/* The user's session of that id, held. NULL if there is none, or it has expired. */
struct esc_session *esc_sessions_find(struct esc_sessions *sessions, uid_t uid, struct esc_str id);
/* Does nothing if it has been dropped already. */
void esc_sessions_drop(struct esc_sessions *sessions, struct esc_session *session);
