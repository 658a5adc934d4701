#include "core/service/session/table.h"

#include <stdlib.h>
#include <sys/random.h>

#include "core/base/limits.h"
#include "core/base/thread.h"

enum {
	USER_SESSIONS_MAX = 4096,
	USER_BYTES_MAX = 256 * ESC_MIB,
	SESSIONS_MAX = 32768,
	BYTES_MAX = 1024 * ESC_MIB,
};

/* A snapshot that some of one user's sessions share, and that is charged to the user once. */
struct share {
	uint64_t serial;
	size_t sessions;
};

struct user {
	uid_t uid;
	struct esc_map by_id, shares;
	struct esc_session *oldest, *newest;
	struct esc_session_usage usage;
};

struct esc_sessions {
	pthread_mutex_t mutex;
	struct esc_session_bounds bounds;
	struct esc_session_usage usage;
	struct esc_map users;
};

#define BYTES_OF(object) ((struct esc_str){ (const char *)&(object), sizeof(object) })

int esc_session_new(struct esc_session **ret, struct esc_err *err) {
	unsigned char random[ESC_SESSION_ID_BYTES];
	if (getentropy(random, sizeof(random)) < 0)
		return esc_fail_errno(err, "cannot get random bytes");
	struct esc_arena arena = { 0 };
	struct esc_session *session = ESC_NEW(&arena, struct esc_session, 1);
	if (!session)
		return esc_fail_memory(err);
	session->arena = arena;
	session->holders = 1;
	esc_hex(random, sizeof(random), session->id);
	*ret = session;
	return 0;
}

void esc_session_release(struct esc_session **session) {
	if (*session && atomic_fetch_sub(&(*session)->holders, 1) == 1) {
		struct esc_arena arena = (*session)->arena;
		esc_arena_done(&arena);
	}
	*session = NULL;
}

/* Wiping takes a while, so dropped sessions are released after the lock. `newer` links them. */
#define DROPPED(name) ESC_AUTO(release_all) struct esc_session *(name) = NULL

static void release_all(struct esc_session **first) {
	for (struct esc_session *session; (session = *first);) {
		*first = session->newer;
		esc_session_release(&session);
	}
}

static int charge(struct user *user, const struct esc_session *session, size_t *ret_bytes) {
	const struct esc_cached *shared = session->opened.shared;
	*ret_bytes = session->arena.size;
	if (!shared)
		return 0;
	struct share *share = esc_map_get(&user->shares, BYTES_OF(shared->serial));
	if (!share) {
		share = malloc(sizeof(*share));
		if (!share)
			return -ENOMEM;
		*share = (struct share){ .serial = shared->serial };
		if (esc_map_put(&user->shares, BYTES_OF(share->serial), share) < 0) {
			free(share);
			return -ENOMEM;
		}
		*ret_bytes += shared->arena.size;
	}
	share->sessions++;
	return 0;
}

static size_t refund(struct user *user, const struct esc_session *session) {
	const struct esc_cached *shared = session->opened.shared;
	struct share *share = shared ? esc_map_get(&user->shares, BYTES_OF(shared->serial)) : NULL;
	if (!share || --share->sessions)
		return session->arena.size;
	esc_map_remove(&user->shares, BYTES_OF(share->serial));
	free(share);
	return session->arena.size + shared->arena.size;
}

static void drop(struct esc_sessions *sessions, struct user *user, struct esc_session *session,
		 struct esc_session **dropped) {
	size_t bytes = refund(user, session);
	user->usage.count--;
	user->usage.bytes -= bytes;
	sessions->usage.count--;
	sessions->usage.bytes -= bytes;
	esc_map_remove(&user->by_id, esc_str_of(session->id));
	*(session->older ? &session->older->newer : &user->oldest) = session->newer;
	*(session->newer ? &session->newer->older : &user->newest) = session->older;
	session->newer = *dropped;
	*dropped = session;
}

/* A user stays for as long as the table, which costs little: each has an account or a token. */
static struct user *user_of(struct esc_sessions *sessions, uid_t uid) {
	struct user *user = esc_map_get(&sessions->users, BYTES_OF(uid));
	if (user)
		return user;
	user = calloc(1, sizeof(*user));
	if (!user)
		return NULL;
	user->uid = uid;
	if (esc_map_put(&sessions->users, BYTES_OF(user->uid), user) == 0)
		return user;
	free(user);
	return NULL;
}

static bool exceeds(struct esc_session_usage usage, struct esc_session_usage bound) {
	return usage.count > bound.count || usage.bytes > bound.bytes;
}

/* The user who uses the most of the exceeded resource and has a session to drop, or NULL. */
static struct user *largest_user(const struct esc_sessions *sessions,
				 const struct esc_session *spared) {
	bool by_count = sessions->usage.count > sessions->bounds.of_all.count;
	struct user *found = NULL;
	size_t cursor = 0, most = 0;
	for (struct user *user; (user = esc_map_next(&sessions->users, &cursor));) {
		size_t has = by_count ? user->usage.count : user->usage.bytes;
		if (has > most && user->oldest != spared) {
			found = user;
			most = has;
		}
	}
	return found;
}

static void make_room(struct esc_sessions *sessions, struct user *user,
		      const struct esc_session *spared, struct esc_session **dropped) {
	while (user->oldest != spared && exceeds(user->usage, sessions->bounds.of_user))
		drop(sessions, user, user->oldest, dropped);
	while (exceeds(sessions->usage, sessions->bounds.of_all) &&
	       (user = largest_user(sessions, spared)))
		drop(sessions, user, user->oldest, dropped);
}

int esc_sessions_add(struct esc_sessions *sessions, struct esc_session *session,
		     struct esc_err *err) {
	DROPPED(dropped);
	ESC_LOCKED(&sessions->mutex);
	struct user *user = user_of(sessions, session->uid);
	size_t bytes;
	if (!user || charge(user, session, &bytes) < 0)
		return esc_fail_memory(err);
	if (esc_map_put(&user->by_id, esc_str_of(session->id), session) < 0) {
		refund(user, session);
		return esc_fail_memory(err);
	}
	session->holders++;
	session->older = user->newest;
	*(user->newest ? &user->newest->newer : &user->oldest) = session;
	user->newest = session;
	user->usage.count++;
	user->usage.bytes += bytes;
	sessions->usage.count++;
	sessions->usage.bytes += bytes;
	make_room(sessions, user, session, &dropped);
	return 0;
}

static bool has_expired(const struct esc_session *session) {
	int64_t credential = session->opened.expires;
	return session->ends <= esc_clock_monotonic() ||
	       (credential && credential <= esc_clock_wall());
}

struct esc_session *esc_sessions_find(struct esc_sessions *sessions, uid_t uid, struct esc_str id) {
	ESC_LOCKED(&sessions->mutex);
	struct user *user = esc_map_get(&sessions->users, BYTES_OF(uid));
	struct esc_session *session = user ? esc_map_get(&user->by_id, id) : NULL;
	if (!session || has_expired(session))
		return NULL;
	session->holders++;
	return session;
}

void esc_sessions_drop(struct esc_sessions *sessions, struct esc_session *session) {
	DROPPED(dropped);
	ESC_LOCKED(&sessions->mutex);
	struct user *user = esc_map_get(&sessions->users, BYTES_OF(session->uid));
	if (user && esc_map_get(&user->by_id, esc_str_of(session->id)))
		drop(sessions, user, session, &dropped);
}

static void drop_each(struct esc_sessions *sessions, bool only_expired) {
	DROPPED(dropped);
	ESC_LOCKED(&sessions->mutex);
	size_t cursor = 0;
	for (struct user *user; (user = esc_map_next(&sessions->users, &cursor));)
		for (struct esc_session *session = user->oldest, *next; session; session = next) {
			next = session->newer;
			if (!only_expired || has_expired(session))
				drop(sessions, user, session, &dropped);
		}
}

void esc_sessions_sweep(struct esc_sessions *sessions) {
	drop_each(sessions, true);
}

size_t esc_sessions_count(struct esc_sessions *sessions) {
	ESC_LOCKED(&sessions->mutex);
	return sessions->usage.count;
}

struct esc_sessions *esc_sessions_bounded(struct esc_session_bounds bounds) {
	struct esc_sessions *sessions = malloc(sizeof(*sessions));
	if (sessions)
		*sessions = (struct esc_sessions){ .mutex = PTHREAD_MUTEX_INITIALIZER,
						   .bounds = bounds };
	return sessions;
}

struct esc_sessions *esc_sessions_new(void) {
	return esc_sessions_bounded((struct esc_session_bounds){
		{ .count = USER_SESSIONS_MAX, .bytes = USER_BYTES_MAX },
		{ .count = SESSIONS_MAX, .bytes = BYTES_MAX } });
}

void esc_sessions_free(struct esc_sessions *sessions) {
	if (!sessions)
		return;
	drop_each(sessions, false);
	size_t cursor = 0;
	for (struct user *user; (user = esc_map_next(&sessions->users, &cursor));) {
		esc_map_done(&user->by_id);
		esc_map_done(&user->shares);
		free(user);
	}
	esc_map_done(&sessions->users);
	free(sessions);
}
