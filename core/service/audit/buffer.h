/* Events packed into a fixed block that holds no pointer, with repeats folded into a count.
 * A zeroed batch is empty. It takes no lock. */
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
bool esc_audit_buffer_add(struct esc_audit_buffer *batch, const struct esc_event *event);
/* Adds it only if it repeats one that is there. */
bool esc_audit_buffer_fold(struct esc_audit_buffer *batch, const struct esc_event *event);
/* How many happenings the events that are not yet written stand for. */
uint64_t esc_audit_buffer_count(const struct esc_audit_buffer *batch);
/* Reads the event at an offset, which it borrows from the batch, and returns the next offset. */
uint32_t esc_audit_buffer_read(const struct esc_audit_buffer *batch, uint32_t offset,
			       struct esc_event *ret);
/* If it is cut short, `used` is 0 and it must be called again. */
void esc_audit_buffer_clear(struct esc_audit_buffer *batch);
