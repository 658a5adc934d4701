/* One entry of the audit log. It never holds a value. */
#pragma once

#include <sys/types.h>

#include "core/base/str.h"

/* Random, and never used again: what is made under a deleted name is something else. */
struct esc_id {
	unsigned char bytes[16];
};

struct esc_ids {
	const struct esc_id *items;
	size_t count;
};

/* The kind of event that stands for `count` others, which were lost. */
#define ESC_EVENT_GAP "gap"

struct esc_event {
	int64_t time;
	uint64_t count;         /* how often it happened, counting from `time` */
	struct esc_str kind;    /* escfs-security(7) lists them */
	struct esc_str outcome; /* ok, denied or error */
	struct esc_str host;    /* the source fills it in */
	uid_t uid;
	gid_t gid;
	pid_t pid;
	uint32_t revision; /* 0 if none applies */
	struct esc_str exe;
	struct esc_str path; /* in the tree */
	struct esc_str detail;
	struct esc_ids subjects; /* whose logs show it: an environment and all that it imports */
};

/* Returns 0 to be given the next event, or -errno. The event is borrowed. */
typedef int esc_event_visitor(void *context, const struct esc_event *event);

static inline bool esc_id_eq(const struct esc_id *a, const struct esc_id *b) {
	return memcmp(a->bytes, b->bytes, sizeof(a->bytes)) == 0;
}

static inline bool esc_ids_have(struct esc_ids ids, const struct esc_id *id) {
	for (size_t i = 0; i < ids.count; i++)
		if (esc_id_eq(&ids.items[i], id))
			return true;
	return false;
}

/* Whether its path is that name, or under it. */
static inline bool esc_event_is_below(const struct esc_event *event, const char *name) {
	struct esc_str path = event->path;
	size_t len = strlen(name);
	return esc_str_starts(path, name) && (len == 0 || path.len == len || path.ptr[len] == '/');
}
