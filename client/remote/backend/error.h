/* Why a service elsewhere could not open an environment. Its words may hold a vendor's text, which
 * it gave for its token's rights, and a mount's readers may have fewer. */
#pragma once

#include "core/model/name.h"
#include "core/service/provider/provider.h"

/* Moves the service's words from `err` and the diagnostics to the call's `vendor_error`, and leaves
 * in `err` what every reader and the log may be told. */
void esc_upstream_error_split(const struct esc_invocation *call, const struct esc_ref *ref,
			      int outcome, const struct esc_buf *diagnostics, struct esc_err *err);
