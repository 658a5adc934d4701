#include "client/remote/precheck.h"

#include "core/service/env/save_checks.h"

int esc_precheck_save(const struct esc_definition *definition, struct esc_str previous,
		      struct esc_err *err) {
	if (definition->authorship == ESC_TEXT_STORED)
		return 0;
	ESC_ARENA(arena);
	const struct esc_document *before = esc_document_parse(&arena, definition->label, previous);
	const struct esc_document *after =
		esc_document_parse(&arena, definition->label, definition->text);
	if (!before || !after)
		return esc_fail_exhausted(err);
	struct esc_diagnostics diagnostics = { .arena = &arena };
	esc_check_additions(before, after, NULL, &diagnostics);
	return esc_report_checks(definition, after, &diagnostics, definition->diagnostics, err);
}
