#include "core/lang/added.h"

void esc_document_check_added(const struct esc_document *previous,
			      const struct esc_document *document,
			      struct esc_diagnostics *diagnostics) {
	(void)previous;
	(void)document;
	(void)diagnostics;
}
