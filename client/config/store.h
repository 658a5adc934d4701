/* Opens the key-value store that the settings name, a directory or etcd, and checks its format.
 * The caller owns the store, and the settings must outlive it. */
#pragma once

#include "client/config/settings.h"
#include "core/model/repository.h"
#include "core/store/store.h"

/* Returns -ENOENT, with no message, if the store is missing and may not be made. While etcd has
 * been unreachable for less than `offline`, the store reports that nothing has changed. */
int esc_open_store(const struct esc_settings *settings, bool may_make, int64_t offline,
		   struct esc_store **ret, struct esc_err *err);

/* Refuses a store that has gone back to format 1, and lets others upgrade one that is open here. */
int esc_format_adopt(const struct esc_settings *settings, struct esc_repository *repo,
		     struct esc_err *err);
/* The same for a directory other than the settings' own store. */
int esc_format_adopt_directory(const struct esc_settings *settings, const char *directory,
			       struct esc_repository *repo, struct esc_err *err);
