/* Who is told why a provider failed. The diagnostics withhold that where an import declares the
 * call, so it is added for those who could open the import themselves. */
#pragma once

#include "core/service/resolve.h"
#include "core/service/service.h"

bool esc_mishap_is_for_caller(const struct esc_mishap *mishap, struct esc_service *service,
			      const struct esc_caller *caller);
/* For a text that all readers of the importer share. What that has in the cache is outdated when
 * the answer changes. */
bool esc_mishap_is_for_readers(const struct esc_mishap *mishap, struct esc_service *service,
			       const struct esc_record *importer);
/* One line, like a diagnostic. */
void esc_mishap_write(struct esc_buf *buf, const struct esc_mishap *mishap);
