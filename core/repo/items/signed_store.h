/* The store as the rest of core/local sees it. It signs what is written, reports an item whose
 * signature is wrong or missing as damaged, and makes every commit hold only while `meta` is as
 * this process last read it, so that nothing is written in a format that the store has left. */
#pragma once

#include "core/repo/items/layout.h"

/* Sets local->store to wrap local->engine. Freeing it does not free the engine. */
void esc_signed_store_init(struct esc_repo *repo);
