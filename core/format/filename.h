/* Maps keys to file names and back. Each key has exactly one name. Names are returned by value. The
 * functions are thread-safe. */
#pragma once

#include "core/lang/value/value.h"

enum {
	ESC_FILENAME_BYTES_MAX = 255
};

/* At the top level, keys share a directory with tags, so a leading `@` is escaped too. */
enum esc_depth {
	ESC_TOP_LEVEL,
	ESC_NESTED
};

#define ESC_META_DIR ".esc"

struct esc_filename {
	char text[ESC_FILENAME_BYTES_MAX + 1];
};

struct esc_filename esc_filename_of_key(struct esc_str key, enum esc_depth depth);
struct esc_filename esc_filename_of_child(const struct esc_value *container, size_t index,
					  enum esc_depth depth);
/* The child that has this name, or NULL. */
const struct esc_value *esc_filename_find(const struct esc_value *container, struct esc_str name,
					  enum esc_depth depth);
