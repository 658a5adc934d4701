/* Files that the command writes for good: settings, credentials and public keys. */
#pragma once

#include "core/base/err.h"

enum esc_audience {
	/* These follow a symlink, and keep the owner. */
	ESC_FOR_OWNER, /* 0600 */
	ESC_AS_IT_WAS, /* the mode that it has, or 0600 */
	ESC_FOR_ALL,   /* a new file, 0644 */
};

/* Makes or replaces a file in one step, and durably. */
int esc_replace_file(const char *path, struct esc_str text, enum esc_audience audience,
		     struct esc_err *err);
