/* Parses and writes strings with `${references}` and `$$`. */
#pragma once

#include "core/lang/yaml/node.h"

struct esc_template_part {
	struct esc_str text;  /* with each `$$` read as `$`; empty in a reference */
	struct esc_path path; /* has no steps in text */
};

struct esc_template {
	struct esc_template_part *parts;
	size_t count;
	struct esc_str text; /* all that is not a reference */
	bool has_references;
};

/* False if a reference is not valid. */
bool esc_template_parse(struct esc_arena *arena, struct esc_str spelling, struct esc_template *ret);

/* Makes the expression of a secret from its text. */
typedef const struct esc_node *esc_secret_builder(void *context, struct esc_str text);

/* Builds the template's expression, with `prefix` before the path of each reference. With
 * `make_secret` it is an fn::join of secrets and references, since a secret cannot hold a
 * reference. */
const struct esc_node *esc_template_express(struct esc_arena *arena,
					    const struct esc_template *template,
					    struct esc_path prefix, esc_secret_builder *make_secret,
					    void *context);
