/* The master key that the settings name. */
#pragma once

#include "client/config/settings.h"
#include "core/keys/master.h"
#include "core/store/store.h"

/* For a store that is new, it makes a key that is missing. The settings are borrowed. */
int esc_master_open(const struct esc_settings *settings, struct esc_store *store, bool is_new,
		    struct esc_master **ret, struct esc_err *err);
/* Tells the user what there is to know of the key: where a new store's is, or that it is exposed.
 */
void esc_master_advise(const struct esc_settings *settings, bool store_was_made);
/* The first key file that the settings name, or else master.key. */
const char *esc_master_file(const struct esc_settings *settings);
