/* Setting damage aside. What was stored is kept under another key, which nothing reads. A repair
 * takes nothing on trust from a damaged item, so it gives no one any access. */
#pragma once

#include "core/repo/check.h"

/* Mends each fault by a commit of its own, with a copy of the event. One that has changed since it
 * was found is passed over, so check again afterwards. The source is not the one that was checked.
 */
int esc_repo_repair(struct esc_source *source, struct esc_faults faults,
		    const struct esc_event *event, struct esc_err *err);
/* Makes the write that keeps a copy of an item. */
int esc_notify_thread_prepare(const struct esc_item *item, struct esc_arena *arena,
			      struct esc_write *ret, struct esc_err *err);
