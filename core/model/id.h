/* The identity of an org, a project or an environment. It is plain data, and any thread may use
 * it. */
#pragma once

#include "core/base/str.h"

/* Random, and never used again: whatever is created under a deleted name has a new id. */
struct esc_id {
	unsigned char bytes[16];
};

struct esc_ids {
	const struct esc_id *items;
	size_t count;
};

/* The id in hex. The text lasts to the end of the statement. */
#define ESC_ID_TEXT(id) (esc_id_format(id).text)

struct esc_id_text {
	char text[2 * sizeof(struct esc_id) + 1];
};

struct esc_id_text esc_id_format(const struct esc_id *id);
bool esc_id_parse(const char *text, struct esc_id *ret);

static inline bool esc_id_eq(const struct esc_id *a, const struct esc_id *b) {
	return memcmp(a->bytes, b->bytes, sizeof(a->bytes)) == 0;
}

static inline bool esc_ids_have(struct esc_ids ids, const struct esc_id *id) {
	for (size_t i = 0; i < ids.count; i++)
		if (esc_id_eq(&ids.items[i], id))
			return true;
	return false;
}
