/* The store that the settings name, if it is a directory or in etcd. */
#pragma once

#include "client/config/settings.h"
#include "core/store/store.h"

/* -ENOENT, with no message, if it would have to be made and may not be. While a networked one has
 * been away for less than `offline`, it says that nothing has changed. */
int esc_open_store(const struct esc_settings *settings, bool may_make, int64_t offline,
		   struct esc_store **ret, struct esc_err *err);
