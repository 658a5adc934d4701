/* A service runs a provider with the authority of the mount's token, whoever saved the call here.
 */
#pragma once

#include "core/lang/parse/document.h"
#include "core/service/runtime/service.h"

/* -EPERM if another user than the token's holder adds or changes a call that would lend that
 * authority. */
int esc_upstream_permit_calls(struct esc_service *service, const struct esc_caller *caller,
			      const struct esc_record *record, struct esc_str stored,
			      const struct esc_document *document, struct esc_err *err);
