#include "core/service/session/session.h"
#include "tests/unit/check.h"

enum {
	KIB = 1024,
	PLENTY = 1 << 30
};

struct id {
	uid_t uid;
	char text[2 * ESC_SESSION_ID_BYTES + 1];
};

static struct id add(struct esc_sessions *sessions, uid_t uid, size_t bytes, int64_t lifetime,
		     const struct esc_cached *shared) {
	ESC_SESSION(session);
	struct esc_err err = { 0 };
	CHECK(esc_session_new(&session, &err) == 0);
	CHECK(esc_arena_chars(&session->arena, bytes));
	session->uid = uid;
	session->ends = esc_clock_monotonic() + lifetime;
	session->opened.shared = shared;
	CHECK(esc_sessions_add(sessions, session, &err) == 0);
	struct id id = { uid };
	memcpy(id.text, session->id, sizeof(id.text));
	return id;
}

static bool has(struct esc_sessions *sessions, struct id id) {
	ESC_SESSION(session);
	session = esc_sessions_find(sessions, id.uid, esc_str_of(id.text));
	return session;
}

TEST(sessions_past_a_users_bytes_drop_that_users_oldest) {
	struct esc_sessions *all = esc_sessions_bounded(
		(struct esc_session_bounds){ { PLENTY, 250UL * KIB }, { PLENTY, PLENTY } });
	struct id other = add(all, 2, 200UL * KIB, ESC_SESSION_DEFAULT, NULL), own[3];
	for (size_t i = 0; i < ESC_COUNT(own); i++)
		own[i] = add(all, 1, 100UL * KIB, ESC_SESSION_DEFAULT, NULL);
	CHECK(!has(all, own[0]) && has(all, own[1]) && has(all, own[2]));
	struct id huge = add(all, 1, 999UL * KIB, ESC_SESSION_DEFAULT, NULL);
	CHECK(has(all, huge) && has(all, other) && esc_sessions_count(all) == 2);
	esc_sessions_free(all);
}

TEST(sessions_past_the_bounds_of_all_drop_those_of_whoever_has_most) {
	struct esc_sessions *all = esc_sessions_bounded(
		(struct esc_session_bounds){ { PLENTY, PLENTY }, { 4, 250UL * KIB } });
	struct id large = add(all, 1, 200UL * KIB, ESC_SESSION_DEFAULT, NULL), many[3];
	for (size_t i = 0; i < ESC_COUNT(many); i++)
		many[i] = add(all, 2, 0, ESC_SESSION_DEFAULT, NULL);
	add(all, 3, 0, ESC_SESSION_DEFAULT, NULL);
	CHECK(has(all, large) && !has(all, many[0]) && has(all, many[1]));
	add(all, 3, 100UL * KIB, ESC_SESSION_DEFAULT, NULL);
	CHECK(!has(all, large));
	esc_sessions_free(all);
}

TEST(sessions_are_charged_once_for_a_snapshot) {
	struct esc_sessions *all = esc_sessions_bounded(
		(struct esc_session_bounds){ { PLENTY, 250UL * KIB }, { PLENTY, PLENTY } });
	static const struct esc_cached old = { .arena.size = 200UL * KIB, .serial = 1 };
	static const struct esc_cached new = { .arena.size = 200UL * KIB, .serial = 2 };
	for (int i = 0; i < 3; i++)
		add(all, 1, 0, ESC_SESSION_DEFAULT, &old);
	CHECK(esc_sessions_count(all) == 3);
	add(all, 1, 0, ESC_SESSION_DEFAULT, &new);
	add(all, 1, 0, ESC_SESSION_DEFAULT, &new);
	CHECK(esc_sessions_count(all) == 2);
	esc_sessions_free(all);
}

TEST(sessions_that_have_expired_are_swept) {
	struct esc_sessions *all = esc_sessions_new();
	struct id lasting = add(all, 1, 0, ESC_SESSION_DEFAULT, NULL);
	CHECK(!has(all, add(all, 1, 0, 0, NULL)) && esc_sessions_count(all) == 2);
	esc_sessions_sweep(all);
	CHECK(has(all, lasting) && esc_sessions_count(all) == 1);
	esc_sessions_free(all);
}
