/* The output formats of a value. Secrets are revealed. Formats are constants, and the caller owns
 * the buffers and arenas. The functions are thread-safe. */
#pragma once

#include "core/lang/value/path.h"

struct esc_format {
	const char *name;
	/* Ends with a newline. */
	void (*write)(struct esc_buf *buf, const struct esc_value *value);
	/* If set, gives the value to write in its place, or refuses with -EINVAL. */
	int (*convert)(struct esc_arena *arena, const struct esc_value *value,
		       const struct esc_value **ret, struct esc_err *err);
	bool is_json; /* so it carries only UTF-8 */
};

extern const struct esc_format esc_format_json, esc_format_yaml;

/* -EINVAL if there is none of that name. */
int esc_format_find(const char *name, const struct esc_format **ret, struct esc_err *err);
/* -EFBIG if the text would be past the limit on one evaluation; -EINVAL if the format cannot
 * carry the value. */
int esc_format_render(const struct esc_format *format, const struct esc_value *value,
		      struct esc_buf *buf, struct esc_err *err);
/* The same for the value at a path, which messages then name. */
int esc_format_render_at(const struct esc_format *format, const struct esc_value *value,
			 struct esc_path at, struct esc_buf *buf, struct esc_err *err);

/* -EINVAL, with its path, if the value has a string or key that is not UTF-8. `at` is the path of
 * the value itself, and may be empty. */
int esc_refuse_binary(const struct esc_value *value, struct esc_path at, struct esc_err *err);

/* Writes the `detailed` format. It leaves out what a value overrides, which may be a secret that
 * the result hides. */
void esc_detailed_write(struct esc_buf *buf, const struct esc_value *value);

/* An object with a string for each scalar but null, under its keys and indexes joined by dots.
 * -EINVAL if the value is no object or array, or if two scalars would have one key. */
int esc_flatten(struct esc_arena *arena, const struct esc_value *value,
		const struct esc_value **ret, struct esc_err *err);

#define ESC_K8S_SECRET "k8s-secret"

/* Makes a Secret's name: the text in lower case, with hyphens between its runs of letters and
 * digits. */
struct esc_str esc_k8s_name_of(struct esc_arena *arena, struct esc_str text);
/* -EINVAL unless a Secret may have this name. */
int esc_k8s_check_name(struct esc_str name, struct esc_err *err);

/* These two write a Secret's manifest, given a checked name. -EINVAL names a key that Kubernetes
 * would refuse. */
/* From an environment's variables. A file variable gives its contents. */
int esc_k8s_secret_of_variables(struct esc_str name, const struct esc_value *root,
				struct esc_buf *buf, struct esc_err *err);
/* From an object or an array, which is flattened. */
int esc_k8s_secret_of_tree(struct esc_str name, const struct esc_value *tree, struct esc_buf *buf,
			   struct esc_err *err);

/* Writes a Markdown heading, and the text in a fence that it cannot close. Writes nothing for no
 * text. */
void esc_markdown_section(struct esc_buf *buf, const char *heading, const char *language,
			  struct esc_str text);
