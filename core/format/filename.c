#include "core/format/filename.h"

#include <stdio.h>

#include "core/base/digest.h"
#include "core/base/utf8.h"

enum {
	ESCAPE_LEN = 3,
	HASH_LEN = 2 * sizeof(struct esc_digest),
	CUT_LEN_MAX = ESC_FILENAME_BYTES_MAX - 1 - HASH_LEN,
};

static bool needs_escape(struct esc_str key, size_t at, enum esc_depth depth) {
	unsigned char byte = (unsigned char)key.ptr[at];
	if (byte < 0x20 || byte == '%' || byte == '/')
		return true;
	if (at > 0)
		return false;
	if (byte == '@')
		return depth == ESC_TOP_LEVEL;
	return esc_str_is(key, ".") || esc_str_is(key, "..") || esc_str_is(key, ESC_META_DIR);
}

struct esc_filename esc_filename_of_key(struct esc_str key, enum esc_depth depth) {
	struct esc_filename name = { "%" };
	size_t len = 0, cut = 0; /* a cut splits neither an escape nor a character */
	for (size_t at = 0; at < key.len; at++) {
		bool escaped = needs_escape(key, at, depth);
		if (len <= CUT_LEN_MAX && !esc_utf8_is_continuation(key.ptr[at]))
			cut = len;
		if (len + (escaped ? ESCAPE_LEN : 1) > ESC_FILENAME_BYTES_MAX) {
			struct esc_digest hash = esc_digest_of(key);
			name.text[cut] = '~';
			esc_hex(hash.bytes, sizeof(hash.bytes), name.text + cut + 1);
			break;
		}
		if (escaped)
			len += (size_t)snprintf(name.text + len, ESCAPE_LEN + 1, "%%%02X",
						(unsigned char)key.ptr[at]);
		else
			name.text[len++] = key.ptr[at];
	}
	return name;
}

struct esc_filename esc_filename_of_child(const struct esc_value *container, size_t index,
					  enum esc_depth depth) {
	if (container->kind == ESC_OBJECT)
		return esc_filename_of_key(container->members[index].key, depth);
	struct esc_filename name;
	snprintf(name.text, sizeof(name.text), "%zu", index);
	return name;
}

static struct esc_str unescape(struct esc_str name, char room[ESC_FILENAME_BYTES_MAX]) {
	size_t len = 0;
	for (size_t at = 0; at < name.len; at++) {
		if (name.ptr[at] != '%') {
			room[len++] = name.ptr[at];
		} else if (name.len - at >= ESCAPE_LEN) {
			room[len++] = (char)(16 * esc_hex_value(name.ptr[at + 1]) +
					     esc_hex_value(name.ptr[at + 2]));
			at += ESCAPE_LEN - 1;
		}
	}
	return (struct esc_str){ room, len };
}

static bool is_named(struct esc_str key, struct esc_str name, enum esc_depth depth) {
	return esc_str_is(name, esc_filename_of_key(key, depth).text);
}

/* A name that was cut cannot be read back, so try each key that is long enough to have it. */
static const struct esc_value *find_cut(const struct esc_value *object, struct esc_str name,
					enum esc_depth depth) {
	if (name.len <= HASH_LEN || name.ptr[name.len - HASH_LEN - 1] != '~')
		return NULL;
	for (size_t i = 0; i < object->count; i++) {
		struct esc_str key = object->members[i].key;
		if (key.len > ESC_FILENAME_BYTES_MAX / ESCAPE_LEN && is_named(key, name, depth))
			return object->members[i].value;
	}
	return NULL;
}

const struct esc_value *esc_filename_find(const struct esc_value *container, struct esc_str name,
					  enum esc_depth depth) {
	if (container->kind == ESC_ARRAY) {
		uint32_t index;
		return esc_str_to_u32(name, &index) && index < container->count
			       ? container->items[index]
			       : NULL;
	}
	if (container->kind != ESC_OBJECT || name.len > ESC_FILENAME_BYTES_MAX)
		return NULL;
	char room[ESC_FILENAME_BYTES_MAX];
	struct esc_str key = unescape(name, room);
	const struct esc_value *member = esc_value_member(container, key);
	return member && is_named(key, name, depth) ? member : find_cut(container, name, depth);
}
