/* Writing the audit log. Each host signs its entries into a chain of its own, so none contend. */
#pragma once

#include "core/local/layout.h"

/* Commits together with entries for the events. -EAGAIN only if one of its own guards fails. */
int esc_chain_commit(struct esc_local *local, const struct esc_commit *commit,
		     const struct esc_event *events, size_t count, struct esc_err *err);
int esc_local_log(struct esc_origin *source, const struct esc_event *events, size_t count,
		  struct esc_err *err);
