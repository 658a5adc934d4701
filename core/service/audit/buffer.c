#include "core/service/audit/buffer.h"

#include <stdalign.h>
#include <stdio.h>

enum part {
	SUBJECTS,
	KIND,
	OUTCOME,
	/* The exe, or else the token, a NUL and the address. A part for each would change the
	 * layout of a mount's shared memory, and so rule out an upgrade in place. */
	ORIGIN,
	PATH,
	DETAIL,
	PARTS
};

/* Two events are repeats if this, and the parts that follow it, are equal. */
struct identity {
	uint32_t uid, gid, pid, revision;
	uint32_t lengths[PARTS];
};

struct packed {
	int64_t time;
	uint64_t count;
	uint32_t size;
	uint32_t next; /* in its bucket: an offset plus one, or 0 */
	struct identity identity;
	char parts[];
};

static bool has_parts(const struct packed *packed, const struct esc_str parts[PARTS]) {
	const char *at = packed->parts;
	for (size_t i = 0; i < PARTS; at += parts[i++].len)
		if (!esc_str_eq((struct esc_str){ at, parts[i].len }, parts[i]))
			return false;
	return true;
}

static bool put(struct esc_audit_buffer *buffer, const struct esc_event *event, bool may_append) {
	char remote[256]; /* a token's name and an address are shorter */
	struct esc_str origin = event->exe;
	if (event->address.len) {
		size_t len = (size_t)snprintf(remote, sizeof(remote), "%.*s%c%.*s",
					      (int)event->token.len, event->token.ptr, '\0',
					      (int)event->address.len, event->address.ptr);
		origin = (struct esc_str){ remote, ESC_MIN(len, sizeof(remote) - 1) };
	}
	const struct esc_str parts[PARTS] = {
		[SUBJECTS] = { (const char *)event->subjects.items,
			       event->subjects.count * sizeof(struct esc_id) },
		[KIND] = event->kind,
		[OUTCOME] = event->outcome,
		[ORIGIN] = origin,
		[PATH] = event->path,
		[DETAIL] = event->detail,
	};
	struct identity identity = { .uid = event->uid,
				     .gid = event->gid,
				     .pid = (uint32_t)event->pid,
				     .revision = event->revision };
	size_t size = sizeof(struct packed);
	for (size_t i = 0; i < PARTS; i++) {
		identity.lengths[i] = (uint32_t)parts[i].len;
		size += parts[i].len;
	}
	size += -size % alignof(struct packed);

	uint32_t *bucket = &buffer->buckets[(esc_str_hash(event->path) + identity.pid) %
					    ESC_AUDIT_BUFFER_BUCKETS];
	struct packed *packed;
	for (uint32_t link = *bucket; link; link = packed->next) {
		packed = (struct packed *)(buffer->data + link - 1);
		if (memcmp(&packed->identity, &identity, sizeof(identity)) == 0 &&
		    has_parts(packed, parts)) {
			packed->count += event->count;
			return true;
		}
	}
	if (!may_append || size > sizeof(buffer->data) - buffer->used)
		return false;

	packed = (struct packed *)(buffer->data + buffer->used);
	*packed = (struct packed){ .time = event->time,
				   .count = event->count,
				   .size = (uint32_t)size,
				   .next = *bucket,
				   .identity = identity };
	char *at = packed->parts;
	for (size_t i = 0; i < PARTS; i++)
		if (parts[i].len)
			at = mempcpy(at, parts[i].ptr, parts[i].len);
	uint32_t link = buffer->used + 1;
	esc_compiler_barrier();
	buffer->used += (uint32_t)size;
	esc_compiler_barrier();
	*bucket = link;
	return true;
}

bool esc_audit_buffer_add(struct esc_audit_buffer *buffer, const struct esc_event *event) {
	return put(buffer, event, true);
}

bool esc_audit_buffer_fold(struct esc_audit_buffer *buffer, const struct esc_event *event) {
	return put(buffer, event, false);
}

uint64_t esc_audit_buffer_count(const struct esc_audit_buffer *buffer) {
	uint64_t count = 0;
	for (uint32_t at = buffer->written; at < buffer->used;) {
		const struct packed *packed = (const struct packed *)(buffer->data + at);
		count += packed->count;
		at += packed->size;
	}
	return count;
}

uint32_t esc_audit_buffer_read(const struct esc_audit_buffer *buffer, uint32_t offset,
			       struct esc_event *ret) {
	const struct packed *packed = (const struct packed *)(buffer->data + offset);
	struct esc_str parts[PARTS];
	const char *at = packed->parts;
	for (size_t i = 0; i < PARTS; at += parts[i++].len)
		parts[i] = (struct esc_str){ at, packed->identity.lengths[i] };
	*ret = (struct esc_event){
		.time = packed->time,
		.count = packed->count,
		.kind = parts[KIND],
		.outcome = parts[OUTCOME],
		.uid = packed->identity.uid,
		.gid = packed->identity.gid,
		.pid = (pid_t)packed->identity.pid,
		.path = parts[PATH],
		.revision = packed->identity.revision,
		.detail = parts[DETAIL],
		.subjects = { (const struct esc_id *)parts[SUBJECTS].ptr,
			      parts[SUBJECTS].len / sizeof(struct esc_id) },
	};
	if (memchr(parts[ORIGIN].ptr, '\0', parts[ORIGIN].len))
		esc_str_cut(parts[ORIGIN], '\0', &ret->token, &ret->address);
	else
		ret->exe = parts[ORIGIN];
	return offset + packed->size;
}

void esc_audit_buffer_clear(struct esc_audit_buffer *buffer) {
	buffer->used = 0;
	esc_compiler_barrier();
	memset(buffer, 0, offsetof(struct esc_audit_buffer, data));
}
