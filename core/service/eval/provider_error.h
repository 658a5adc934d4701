/* Decides who is told why a provider failed. The diagnostics withhold the reason where an import
 * declares the call, so it is added for those who could open the import themselves. Thread-safe. */
#pragma once

#include "core/service/provider/resolve.h"
#include "core/service/runtime/service.h"

bool esc_provider_error_is_for_caller(const struct esc_provider_error *provider_error,
				      struct esc_service *service, const struct esc_caller *caller);
/* For a text that all readers of the importer share. The importer's cached items are invalidated
 * when the answer changes. */
bool esc_provider_error_is_for_readers(const struct esc_provider_error *provider_error,
				       struct esc_service *service,
				       const struct esc_record *importer);
/* Why a call failed, as far as the caller may be told: the vendor's text takes `rwx` on the
 * declaring environment. */
const char *esc_provider_error_reason(const struct esc_provider_result *result,
				      const struct esc_origin *declarer,
				      struct esc_service *service, const struct esc_caller *caller);
/* A line for those who were not given the vendor's text, on who can see it. */
void esc_provider_error_write_hint(struct esc_buf *buf, const struct esc_origin *declarer);
/* One line, like a diagnostic. */
void esc_provider_error_write(struct esc_buf *buf, const struct esc_provider_error *provider_error);
