/* Reading the audit log. It is stored in the order of writing, and a mount writes its opens a
 * little late, so the reader sorts what lies close together. */
#pragma once

#include "core/repo/items/layout.h"

int esc_repo_read_log(struct esc_source *source, int64_t since, esc_event_visitor *visit,
		      void *context, struct esc_err *err);
