/* Audit events packed into a fixed block that holds no pointer, with repeats folded into a count.
 * A zeroed buffer is empty. It copies the events, and takes no lock. */
#pragma once

#include "core/base/limits.h"
#include "core/model/event.h"

enum {
	ESC_AUDIT_BUFFER_BYTES = 4 * ESC_MIB,
	ESC_AUDIT_BUFFER_BUCKETS = 4096
};

struct esc_audit_buffer {
	uint32_t used;    /* bytes of `data` that hold whole events */
	uint32_t written; /* of those, how many the log has already */
	uint32_t buckets[ESC_AUDIT_BUFFER_BUCKETS];
	_Alignas(uint64_t) char data[ESC_AUDIT_BUFFER_BYTES];
};

/* False if there is no room. */
bool esc_audit_buffer_add(struct esc_audit_buffer *buffer, const struct esc_event *event);
/* Adds the event only if it repeats one that is in the buffer. */
bool esc_audit_buffer_fold(struct esc_audit_buffer *buffer, const struct esc_event *event);
/* The sum of the counts of the events that are not yet written. */
uint64_t esc_audit_buffer_count(const struct esc_audit_buffer *buffer);
/* Reads the event at an offset, and returns the next offset. The event borrows from the buffer. */
uint32_t esc_audit_buffer_read(const struct esc_audit_buffer *buffer, uint32_t offset,
			       struct esc_event *ret);
/* If the process dies during this, `used` is 0 and the buffer must be cleared again. */
void esc_audit_buffer_clear(struct esc_audit_buffer *buffer);
