#include "client/cloud/precheck.h"

#include "core/lang/added.h"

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
	struct esc_diagnostics diagnostics = { &arena };
	esc_document_check_added(before, after, &diagnostics);
	esc_document_check_variables(before, after, NULL, &diagnostics);
	esc_diagnostics_write(definition->diagnostics, &diagnostics, ESC_WARNING);
	if (!esc_diagnostics_have_errors(&diagnostics))
		return 0;
	if (definition->withheld) {
		esc_diagnostics_withhold(&diagnostics, &after->source);
		esc_diagnostics_write(definition->withheld, &diagnostics, ESC_ERROR);
	}
	return esc_fail(
		err, -EBADMSG,
		"the definition has errors, so nothing was saved; correct them and try again");
}
