/* An org's audit log. Its records name an environment only in their prose. */
#include <inttypes.h>
#include <stdlib.h>

#include "client/remote/esc/author.h"
#include "client/remote/esc/ops.h"

struct entry {
	struct esc_event event;
	size_t position; /* in the listing, which has the newest first */
};

struct log {
	struct esc_name org, wanted;
	int64_t since;
	struct esc_arena *arena; /* of the result, which is a single page */
	struct entry *entries;
	size_t count;
};

static bool is_in_name(char c) {
	return esc_is_alnum(c) || esc_is_one_of(c, "_.-/");
}

/* Finds the next word that starts with ORG/PROJECT/ENV or PROJECT/ENV. */
static bool next_name(const struct esc_name *org, struct esc_str *text, struct esc_name *ret) {
	while (text->len) {
		size_t len = 0;
		while (len < text->len && is_in_name(text->ptr[len]))
			len++;
		struct esc_str word = { text->ptr, len - (len && text->ptr[len - 1] == '.') };
		*text = esc_str_from(*text, ESC_MAX(len, 1));
		struct esc_str first, rest;
		esc_str_cut(word, '/', &first, &rest);
		const struct esc_str readings[] = { esc_str_is(first, org->text) ? rest : word,
						    word };
		for (size_t i = 0; i < ESC_COUNT(readings); i++) {
			*ret = *org;
			(void)esc_name_extend(ret, readings[i], NULL);
			if (ret->level == ESC_ENV)
				return true;
		}
	}
	return false;
}

/* A record that names no environment may be about any, so it is kept, with the org for a path. */
static bool find_subject(const struct log *log, struct esc_str description, struct esc_name *ret) {
	bool names_any = false;
	while (next_name(&log->org, &description, ret)) {
		struct esc_name above = esc_name_ancestor(ret, log->wanted.level);
		if (esc_name_eq(&above, &log->wanted))
			return true;
		names_any = true;
	}
	*ret = log->org;
	return !names_any;
}

static void add_event(struct log *log, struct esc_arena *arena, const struct esc_value *item) {
	struct esc_str kind = esc_rest_line(arena, item, "event");
	struct esc_str description = esc_rest_line(arena, item, "description");
	int64_t time = esc_rest_number(item, "timestamp") * ESC_SECOND;
	struct esc_name subject;
	if (time < log->since || !esc_str_starts_nocase(kind, "environment") ||
	    !find_subject(log, description, &subject))
		return;
	bool is_denied = esc_value_is_true(esc_field(item, "authFailure")) ||
			 strcasestr(kind.ptr, "unauthorized");
	struct esc_event event = {
		.time = time,
		.count = 1,
		.kind = kind,
		.outcome = esc_str_of(is_denied ? "denied" : "ok"),
		.host = esc_rest_line(arena, item, "sourceIP"),
		.uid = esc_author_read(item, "user.githubLogin", "user.name"),
		.exe = ESC_STR(""),
		.path = esc_arena_copy(arena, esc_str_of(subject.text)),
		.detail = esc_arena_printf(arena, "%s: %s",
					   esc_rest_line(arena, item, "user.githubLogin").ptr,
					   description.ptr),
	};
	event.gid = event.uid; /* no group of this host, as 0 would be */
	struct entry entry = { event, log->count };
	ESC_APPEND(arena, log->entries, log->count, entry);
}

static int read_events(struct esc_rest_session *session, const struct esc_value *page,
		       void *context, struct esc_str *next) {
	struct log *log = context;
	const struct esc_value *list = esc_rest_collection(page, "auditLogEvents", ESC_ARRAY);
	for (size_t i = 0; i < list->count; i++)
		add_event(log, log->arena, list->items[i]);
	*next = esc_field_text(page, "continuationToken");
	return log->arena->exhausted ? esc_fail_memory(session->err) : 0;
}

static int oldest_first(const void *left, const void *right) {
	const struct entry *a = left, *b = right;
	if (a->event.time != b->event.time)
		return a->event.time < b->event.time ? -1 : 1;
	return (a->position < b->position) - (a->position > b->position);
}

int esc_rest_read_audit(struct esc_rest_session *session, const struct esc_read_audit_args *args,
			struct esc_audit_page *result) {
	int64_t since = args->since;
	struct log log = { .wanted = args->name, .since = since, .arena = session->request->arena };
	int rc = args->name.level
			 ? 0
			 : esc_name_append(&log.wanted, esc_str_of(session->conn->default_org),
					   session->err);
	if (rc != 0)
		return rc;
	session->name = log.org = esc_name_ancestor(&log.wanted, ESC_ORG);
	const char *start =
		since > 0 ? ESC_REST_SESSION_TEXT(session, "startTime=%" PRId64, since / ESC_SECOND)
			  : "";
	rc = esc_rest_session_pages(
		session,
		ESC_REST_SESSION_TEXT(session, "/api/orgs/%s/auditlogs/v2?%s", log.org.text, start),
		"continuationToken", NULL, read_events, &log);
	if (rc != 0 || !log.entries)
		return rc;
	qsort(log.entries, log.count, sizeof(*log.entries), oldest_first);
	for (size_t i = 0; i < log.count; i++)
		ESC_APPEND(log.arena, result->events, result->count, log.entries[i].event);
	return log.arena->exhausted ? esc_fail_memory(session->err) : 0;
}
