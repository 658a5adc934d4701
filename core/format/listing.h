/* A directory listing as one byte string, so that it can be cached and compared like a file's
 * contents. The caller owns the buffer, and a name that is read points into the listing. The
 * functions are thread-safe. */
#pragma once

#include "core/format/filename.h"

enum esc_file_type {
	ESC_NO_FILE,
	ESC_DIRECTORY,
	ESC_REGULAR,
	ESC_SYMLINK,
	ESC_UNDECIDED, /* until a provider has been called */
};

struct esc_listed {
	enum esc_file_type type;
	const char *name;
};

/* A container is a directory and a scalar a file. Null, like NULL, has no file. */
enum esc_file_type esc_file_type_of(const struct esc_value *value);

void esc_listing_add(struct esc_buf *listing, enum esc_file_type type, const char *prefix,
		     struct esc_str name);
/* `omitted` is empty, or has a byte for each child that is not 0 if it is to be left out. */
void esc_listing_add_children(struct esc_buf *listing, const struct esc_value *container,
			      enum esc_depth depth, struct esc_str omitted);
/* Reads the name at the offset and moves past it. False at the end; any offset is safe. */
bool esc_listing_next(struct esc_str listing, size_t *offset, struct esc_listed *ret);
