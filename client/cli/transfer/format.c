#include "client/cli/transfer/format.h"

#include <limits.h>
#include <stdlib.h>

#include "core/local/pin.h"
#include "core/local/upgrade.h"

int esc_format_adopt_directory(const struct esc_settings *settings, const char *directory,
			       struct esc_source *source, struct esc_err *err) {
	char path[PATH_MAX];
	if (!realpath(directory, path))
		return esc_fail_errno(err, "cannot use the store %s", ESC_QUOTE_TEXT(directory));
	int rc = esc_pin_start(source, settings->state, path, NULL, err);
	if (rc == 0)
		esc_upgrade_prepare(source, path);
	return rc;
}

int esc_format_adopt(const struct esc_settings *settings, struct esc_source *source,
		     struct esc_err *err) {
	if (settings->kind == ESC_STORE_DIRECTORY)
		return esc_format_adopt_directory(settings, settings->store, source, err);
	/* The members of a cluster can be listed in many ways, but the prefix stays. */
	const char *prefix = strchr(strstr(settings->store, "://") + strlen("://"), '/');
	return esc_pin_start(source, settings->state, settings->store, prefix, err);
}
