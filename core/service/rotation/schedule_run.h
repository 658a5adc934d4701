/* One run of a schedule. It moves the alarm on in the commit that saves the new states. So however
 * many schedulers try, it happens once, and one that is cut short is still due. */
#pragma once

#include <stdatomic.h>

#include "core/service/rotation/schedule_note.h"

/* Does nothing if the alarm has changed since it was read. A rotation that fails goes into the
 * history, and still returns 0. */
int esc_schedule_run(struct esc_service *service, const struct esc_due_entry *due_entry,
		     const atomic_bool *abandoned, struct esc_err *err);
