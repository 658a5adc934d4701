/* The checks of what a save adds, for a service that does not make them itself. */
#pragma once

#include "core/service/env/save.h"

/* `previous` is the latest revision's text, or empty. Writes to the definition's diagnostics, and
 * returns -EBADMSG if there are errors. All else that is wrong is left for the service to find. */
int esc_precheck_save(const struct esc_definition *definition, struct esc_str previous,
		      struct esc_err *err);
