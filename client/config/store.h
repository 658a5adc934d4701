/* The store that the settings name, if it is a directory or in etcd. */
#pragma once

#include "client/config/settings.h"
#include "core/model/source.h"
#include "core/store/store.h"

/* -ENOENT, with no message, if it would have to be made and may not be. While a networked one has
 * been away for less than `offline`, it says that nothing has changed. */
int esc_open_store(const struct esc_settings *settings, bool may_make, int64_t offline,
		   struct esc_store **ret, struct esc_err *err);

/* Refuses a store that has gone back to format 1, and lets others upgrade one that is open here. */
int esc_format_adopt(const struct esc_settings *settings, struct esc_source *source,
		     struct esc_err *err);
/* The same for a directory other than the settings' own store. */
int esc_format_adopt_directory(const struct esc_settings *settings, const char *directory,
			       struct esc_source *source, struct esc_err *err);
