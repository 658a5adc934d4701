#include "core/format/listing.h"

#include "core/lang/value/unknown.h"

/* Each item is its type, its name and a NUL. */

enum esc_file_type esc_file_type_of(const struct esc_value *value) {
	const unsigned containers = ESC_TYPE(ESC_ARRAY) | ESC_TYPE(ESC_OBJECT);
	unsigned types = value ? esc_value_types(value) : ESC_TYPE(ESC_NULL);
	if (types & ESC_TYPE(ESC_NULL))
		return types == ESC_TYPE(ESC_NULL) ? ESC_NO_FILE : ESC_UNDECIDED;
	if (types & containers)
		return types & ~containers ? ESC_UNDECIDED : ESC_DIRECTORY;
	return ESC_REGULAR;
}

void esc_listing_add(struct esc_buf *listing, enum esc_file_type type, const char *prefix,
		     struct esc_str name) {
	esc_buf_putc(listing, (char)type);
	esc_buf_puts(listing, prefix);
	esc_buf_add(listing, name);
	esc_buf_putc(listing, '\0');
}

void esc_listing_add_children(struct esc_buf *listing, const struct esc_value *container,
			      enum esc_depth depth, struct esc_str omitted) {
	for (size_t i = 0; i < container->count; i++) {
		enum esc_file_type type = esc_file_type_of(esc_value_child(container, i));
		if (type != ESC_NO_FILE && !(omitted.len && omitted.ptr[i]))
			esc_listing_add(
				listing, type, "",
				esc_str_of(esc_filename_of_child(container, i, depth).text));
	}
}

bool esc_listing_next(struct esc_str listing, size_t *offset, struct esc_listed *ret) {
	if (*offset >= listing.len || (*offset > 0 && listing.ptr[*offset - 1] != '\0'))
		return false;
	*ret = (struct esc_listed){ (enum esc_file_type)listing.ptr[*offset],
				    listing.ptr + *offset + 1 };
	*offset += strlen(ret->name) + 2;
	return true;
}
