/* Finds bytes that are not UTF-8, which JSON cannot carry. */
#include "core/format/format.h"

#include "core/base/utf8.h"

/* The steps from a node up to the value that is being searched. */
struct trail {
	const struct trail *up;
	struct esc_step step;
};

static void write_trail(struct esc_buf *buf, const struct trail *trail) {
	if (!trail)
		return;
	write_trail(buf, trail->up);
	esc_step_write(buf, trail->step);
}

static int refuse(const char *what, struct esc_path at, const struct trail *trail,
		  struct esc_err *err) {
	ESC_BUF(path);
	esc_path_write(&path, at);
	write_trail(&path, trail);
	return esc_fail(err, -EINVAL,
			"%s%s is not UTF-8, which JSON cannot carry; encode it with fn::toBase64",
			what, path.len ? ESC_QUOTE(esc_buf_str(&path)) : "the value");
}

static int search(const struct esc_value *value, struct esc_path at, const struct trail *trail,
		  struct esc_err *err) {
	if (value->kind == ESC_STRING && !esc_utf8_is_valid(value->text))
		return refuse("", at, trail, err);
	int rc = 0;
	for (size_t i = 0; rc == 0 && esc_value_is_container(value) && i < value->count; i++) {
		struct trail next = { trail, { .index = i } };
		if (value->kind == ESC_OBJECT)
			next.step.key = value->members[i].key;
		rc = esc_utf8_is_valid(next.step.key)
			     ? search(esc_value_child(value, i), at, &next, err)
			     : refuse("a key in ", at, trail, err);
	}
	return rc;
}

int esc_refuse_binary(const struct esc_value *value, struct esc_path at, struct esc_err *err) {
	return search(value, at, NULL, err);
}
