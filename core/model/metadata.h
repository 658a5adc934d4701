/* Metadata items: small named values, such as tokens and schedules, that the service keeps sealed
 * in the store. An item belongs to the store, or to an environment, with which it is deleted but
 * not cloned. These structures borrow their strings, and threads may read them at once. */
#pragma once

#include "core/base/str.h"

enum {
	ESC_METADATA_BYTES_MAX = 256 * 1024
};

struct esc_metadata_item {
	struct esc_str name;  /* text without NUL, which is kept in clear */
	struct esc_str value; /* any bytes, which are kept sealed */
	uint64_t version;     /* differs after every change; 0 if there is no such item */
	bool is_announced;    /* set it to put this change into the change feed */
};

struct esc_metadata_items {
	struct esc_metadata_item *items;
	size_t count;
	bool lacks_damaged; /* the read failed, but only damaged items are left out */
};
