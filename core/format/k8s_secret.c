/* Values as the manifest of a Kubernetes Secret. */

#include "core/base/encoding.h"
#include "core/base/limits.h"
#include "core/format/format.h"
#include "core/format/variables.h"

enum {
	NAME_BYTES_MAX = 253, /* of a Secret, and of a key */
	DATA_BYTES_MAX = ESC_MIB,
};

struct esc_str esc_k8s_name_of(struct esc_arena *arena, struct esc_str text) {
	ESC_BUF(name);
	for (size_t i = 0; i < text.len; i++) {
		if (!esc_is_alnum(text.ptr[i]))
			continue;
		if (name.len && !esc_is_alnum(text.ptr[i - 1]))
			esc_buf_putc(&name, '-');
		esc_buf_putc(&name, (char)(text.ptr[i] | 0x20));
	}
	return esc_buf_to_arena(&name, arena);
}

static bool is_label(struct esc_str label) {
	for (size_t i = 0; i < label.len; i++) {
		char c = label.ptr[i];
		bool is_inside = i > 0 && i + 1 < label.len;
		if (!esc_is_digit(c) && !(c >= 'a' && c <= 'z') && !(c == '-' && is_inside))
			return false;
	}
	return label.len;
}

int esc_k8s_check_name(struct esc_str name, struct esc_err *err) {
	bool is_valid = name.len <= NAME_BYTES_MAX;
	struct esc_str rest = name, label;
	for (bool more = true; is_valid && more; is_valid = is_label(label))
		more = esc_str_cut(rest, '.', &label, &rest);
	if (is_valid)
		return 0;
	return esc_fail(err, -EINVAL,
			"a Secret cannot be named %s: a name has up to %d lower-case letters and "
			"digits, with - or . between them",
			ESC_QUOTE(name), NAME_BYTES_MAX);
}

static const char *check_key(struct esc_str key) {
	if (!esc_str_is_word(key, "_.-") || key.len > NAME_BYTES_MAX)
		return "a key takes only letters, digits, _, . and -, up to 253 of them; rename it";
	if (esc_str_is(key, ".") || esc_str_starts(key, ".."))
		return "a key cannot be a dot, or start with two; rename it";
	return NULL;
}

/* Names and keys need no escapes, but are quoted so that `no` or `1e10` stays a string. */
static int write_manifest(struct esc_str name, struct esc_variables data, struct esc_arena *arena,
			  struct esc_buf *buf, struct esc_err *err) {
	int rc = esc_variables_check(data, err); /* a pod can take each key as a variable */
	if (rc < 0)
		return rc;
	esc_buf_printf(buf,
		       "apiVersion: v1\nkind: Secret\nmetadata:\n  name: \"%.*s\"\ntype: Opaque\n"
		       "data:%s\n",
		       (int)name.len, name.ptr, data.count ? "" : " {}");
	for (size_t i = 0, size = 0; i < data.count; i++) {
		struct esc_str key = data.items[i].name;
		size += data.items[i].text.len;
		const char *problem = size > DATA_BYTES_MAX
					      ? "with it, the values are past a Secret's 1 MiB"
					      : check_key(key);
		if (problem)
			return esc_fail(err, -EINVAL, ESC_K8S_SECRET " cannot carry %s: %s",
					ESC_QUOTE(key), problem);
		struct esc_str encoded = esc_base64_encode(arena, data.items[i].text);
		esc_buf_printf(buf, "  \"%.*s\": \"%.*s\"\n", (int)key.len, key.ptr,
			       (int)encoded.len, encoded.ptr);
	}
	return buf->failed || arena->exhausted ? esc_fail_memory(err) : 0;
}

int esc_k8s_secret_of_variables(struct esc_str name, const struct esc_value *root,
				struct esc_buf *buf, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_variables data = esc_variables_of(&arena, root);
	/* Applying an empty manifest would empty the Secret, and a path was probably meant. */
	if (!data.count && !arena.exhausted)
		return esc_fail(err, -EINVAL,
				"there are no environmentVariables or files to put in a Secret; "
				"give the path of the values that it should hold");
	return write_manifest(name, data, &arena, buf, err);
}

int esc_k8s_secret_of_tree(struct esc_str name, const struct esc_value *tree, struct esc_buf *buf,
			   struct esc_err *err) {
	ESC_ARENA(arena);
	const struct esc_value *flat;
	int rc = esc_flatten(&arena, tree, &flat, err);
	if (rc < 0)
		return esc_fail(err, rc, ESC_K8S_SECRET);
	return write_manifest(name, esc_variables_in(&arena, flat), &arena, buf, err);
}
