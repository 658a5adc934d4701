/* What this host does about the format of a store that it has just opened. */
#pragma once

#include "client/config/settings.h"
#include "core/model/source.h"

/* Refuses a store that has gone back to format 1, and lets others upgrade one that is open here. */
int esc_format_adopt(const struct esc_settings *settings, struct esc_source *source,
		     struct esc_err *err);
/* The same for a directory other than the settings' own store. */
int esc_format_adopt_directory(const struct esc_settings *settings, const char *directory,
			       struct esc_source *source, struct esc_err *err);
