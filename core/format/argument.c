#include "core/format/argument.h"

#include "core/format/redact.h"

/* Whether a reference is meant for a shell, as ${HOME}, ${1}, ${name:-default} and ${file%.txt}
 * are. */
static bool is_for_shell(const struct esc_expansion *expansion, struct esc_path path) {
	struct esc_str name = path.steps[0].key;
	for (size_t i = 0; i < name.len; i++)
		if (esc_is_one_of(name.ptr[i], "#%/^,+=?!*@") ||
		    esc_str_starts(esc_str_from(name, i), ":-"))
			return true;
	struct esc_str offset;
	esc_str_cut(name, ':', &name, &offset);
	return path.count == 1 &&
	       (esc_map_get(expansion->variables, name) || esc_str_to_u32(name, &(uint32_t){ 0 }));
}

static int substitute(const struct esc_expansion *expansion, struct esc_str reference,
		      struct esc_path path, struct esc_buf *buf, struct esc_err *err) {
	const struct esc_value *value = esc_value_at(expansion->arena, expansion->root, path);
	if (!value && !is_for_shell(expansion, path))
		return esc_fail(err, -ENOENT,
				"the environment has no value for %s; to pass that on as it is, "
				"write $${ for ${",
				ESC_QUOTE(reference));
	if (!value) {
		esc_buf_add(buf, reference);
		return 0;
	}
	ESC_BUF(form);
	esc_stringify(&form, value);
	struct esc_str text = esc_buf_to_arena(&form, expansion->arena);
	if (strlen(text.ptr) != text.len)
		return esc_fail(err, -EINVAL,
				"an argument cannot carry %s: its value holds a NUL byte; put it "
				"under files",
				ESC_QUOTE(reference));
	if (value->flags & ESC_HOLDS_SECRET)
		esc_mask_add(expansion->mask, text);
	esc_buf_add(buf, text);
	return 0;
}

int esc_argument_expand(const struct esc_expansion *expansion, const char *argument,
			const char **ret, struct esc_err *err) {
	ESC_BUF(buf);
	int rc = 0;
	for (struct esc_str rest = esc_str_of(argument); rest.len;) {
		if (!esc_str_starts(rest, "${")) {
			esc_buf_putc(&buf, rest.ptr[0]);
			rest = esc_str_from(rest, esc_str_starts(rest, "$$") ? 2 : 1);
			continue;
		}
		struct esc_str reference = rest;
		struct esc_path path;
		rest = esc_str_from(rest, 2);
		if (esc_path_parse_reference(expansion->arena, &rest, &path)) {
			esc_err_clear(err);
			*ret = argument;
			return 0;
		}
		reference.len -= rest.len;
		if (rc == 0)
			rc = substitute(expansion, reference, path, &buf, err);
	}
	if (rc == 0)
		*ret = esc_buf_to_arena(&buf, expansion->arena).ptr;
	return rc;
}
