/* One event of the audit log. It never holds a secret or any other value. It borrows its strings,
 * and is plain data that threads may read at once. */
#pragma once

#include <sys/types.h>
#include <unistd.h>

#include "core/base/arena.h"
#include "core/base/clock.h"
#include "core/model/id.h"

/* The kind of event that stands for `count` others, which were lost. */
#define ESC_EVENT_GAP "gap"

struct esc_event {
	int64_t time;
	uint64_t count;         /* how often it happened, counting from `time` */
	struct esc_str kind;    /* escfs-security(7) lists them */
	struct esc_str outcome; /* ok, denied or error */
	struct esc_str host;    /* filled in when it is written */
	uid_t uid;
	gid_t gid;
	pid_t pid;
	uint32_t revision; /* 0 if none applies */
	/* A program on the host, or else the address of a request and the name of its token. */
	struct esc_str exe, address, token;
	struct esc_str path; /* in the tree */
	struct esc_str detail;
	struct esc_ids subjects; /* whose logs show it: an environment and all that it imports */
};

/* An event that says that this process has just lost `count` others. */
static inline struct esc_event esc_event_gap(uint64_t count, struct esc_str cause) {
	return (struct esc_event){ .time = esc_clock_wall(),
				   .count = count,
				   .kind = ESC_STR(ESC_EVENT_GAP),
				   .outcome = ESC_STR("error"),
				   .host = ESC_STR(""),
				   .uid = geteuid(),
				   .gid = getegid(),
				   .pid = getpid(),
				   .exe = ESC_STR(""),
				   .path = ESC_STR(""),
				   .detail = cause };
}

/* Returns 0 to be given the next event, or ESC_STOP or a failure. The event is borrowed. */
typedef int esc_event_visitor(void *context, const struct esc_event *event);

/* The state of reading the log in pages. A cursor is opaque: it is encrypted, because it names a
 * log entry that its holder may have no right to see. */
struct esc_log_paging {
	struct esc_str from; /* a cursor, or empty for the start */
	bool is_full; /* the visitor sets it to end the page, and may still be given more events */
	struct esc_str next;     /* the cursor of the next page, or empty at the end */
	struct esc_arena *arena; /* holds `next` */
};

/* Whether the event gave values to its caller. */
static inline bool esc_event_is_read(const struct esc_event *event) {
	return esc_str_is(event->kind, "open") || esc_str_is(event->kind, "read");
}

/* Whether the event's path is that name, or under it. */
static inline bool esc_event_is_below(const struct esc_event *event, const char *name) {
	struct esc_str path = event->path;
	size_t len = strlen(name);
	return esc_str_starts(path, name) && (len == 0 || path.len == len || path.ptr[len] == '/');
}

/* The exe, the address, or `token NAME from ADDRESS`: the one text that stored records and
 * `escfs audit` call exe. */
static inline struct esc_str esc_event_origin(const struct esc_event *event,
					      struct esc_arena *arena) {
	if (!event->token.len)
		return event->address.len ? event->address : event->exe;
	return esc_arena_printf(arena, "token %.*s from %.*s", (int)event->token.len,
				event->token.ptr, (int)event->address.len, event->address.ptr);
}
