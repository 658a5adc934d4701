/* Writes values and strings as expressions that evaluate to them. The output is one line, and valid
 * anywhere in a document. The caller owns the buffers and arenas. The functions are thread-safe. */
#pragma once

#include "core/lang/parse/envelope.h"
#include "core/lang/yaml/node.h"

/* Text with each `$` doubled, which is how a string or an inner key spells it. */
struct esc_str esc_literal_escape(struct esc_arena *arena, struct esc_str text);
/* Whether a number, written as its text, reads back with that text. */
bool esc_literal_keeps_number(struct esc_arena *arena, struct esc_str number);
/* UTF-8 text as a string that holds no reference. */
void esc_literal_write_text(struct esc_buf *buf, struct esc_str text);
/* Encrypts, and writes `{ciphertext: ...}`. */
int esc_literal_write_ciphertext(struct esc_buf *buf, const struct esc_cipher *cipher,
				 struct esc_str plaintext, struct esc_err *err);
/* A known object as an object literal, with its secrets sealed. */
int esc_literal_write_object(struct esc_buf *buf, const struct esc_cipher *cipher,
			     const struct esc_value *object, struct esc_err *err);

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
const struct esc_node *esc_template_to_expression(struct esc_arena *arena,
						  const struct esc_template *template,
						  struct esc_path prefix,
						  esc_secret_builder *make_secret, void *context);
