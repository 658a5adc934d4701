/* Support for providers that read several secrets: one input maps names to entries, and the
 * result maps the same names to values. Entries are read in parallel, and end up in the call's
 * arena. */
#pragma once

#include "core/service/provider/provider.h"

/* Reads one entry, on any thread. The call is a copy with an arena of its own: set its `value`, and
 * its `expires` and `reuse` if they apply. */
typedef int esc_entry_fn(struct esc_invocation *call, const struct esc_value *entry,
			 const void *context, struct esc_err *err);

/* Reads every entry of the named input concurrently, and sets the call's results. A failure names
 * its entry and fails the whole; a refusal counts before an outage. */
int esc_entries_read(struct esc_invocation *call, const char *input, esc_entry_fn *read,
		     const void *context, struct esc_err *err);

/* For `output_shape`: the result has the keys of the input "get", "read" or "access". */
esc_output_shape_fn esc_output_shape_from_get, esc_output_shape_from_read,
	esc_output_shape_from_access;
