/* Loads the master keys that the settings name. The caller owns the result, which borrows the
 * settings. */
#pragma once

#include "client/config/settings.h"
#include "core/keys/master.h"
#include "core/store/store.h"

/* For a new store, this makes the key file if it is missing. */
int esc_master_open(const struct esc_settings *settings, struct esc_store *store, bool is_new,
		    struct esc_master **ret, struct esc_err *err);
/* Tells the user where a new store's key is, and warns of a key that is unused or exposed. */
void esc_master_advise(const struct esc_settings *settings, bool store_was_made);
/* The first key file that the settings name, or else master.key. */
const char *esc_master_file(const struct esc_settings *settings);
