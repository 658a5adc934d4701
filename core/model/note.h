/* Small named records that the service keeps for itself. A note belongs to the store, or to an
 * environment, with which it is deleted but not cloned. */
#pragma once

#include "core/base/str.h"

enum {
	ESC_NOTE_BYTES_MAX = 256 * 1024
};

struct esc_note {
	struct esc_str name;  /* text without NUL, which is kept in clear */
	struct esc_str value; /* any bytes, which are kept sealed */
	uint64_t version;     /* differs after every change; 0 if there is no such note */
	bool is_announced;    /* set it to have this change of the note in the news */
};

struct esc_notes {
	struct esc_note *items;
	size_t count;
	bool lacks_damaged; /* reading them has failed, but only for some that are left out */
};
