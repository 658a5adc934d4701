/* The version of an item in the embedded store, which carries a checksum of its key and value:
 * SQLite has none, and one flipped bit would otherwise move a tag or widen a mode. It is no defence
 * against whoever can write the file. A version that is only a count of commits vouches for
 * nothing, so any escfs can use a store that another has written. */
#pragma once

#include "core/store/store.h"

uint64_t esc_row_checksum_of(uint64_t commit, struct esc_str key, struct esc_str value);
bool esc_row_checksum_refutes(const struct esc_item *item);
