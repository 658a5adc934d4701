/* Turns the text given to `env set` into an edit of a definition. The assignment is borrowed, and
 * the new text lives in the arena. The functions are thread-safe. */
#pragma once

#include "core/lang/parse/envelope.h"
#include "core/lang/value/path.h"

enum esc_secret_mode {
	ESC_AS_BEFORE, /* a secret stays one, and a value that looks like one becomes one */
	ESC_AS_SECRET, /* any bytes, exactly */
	ESC_AS_PLAINTEXT,
};

enum esc_value_form {
	ESC_FORM_TYPED, /* YAML, but a secret is the text as typed */
	ESC_FORM_YAML,
	ESC_FORM_STRING, /* text, in which `${x}` is a reference and `$$` is `$` */
	ESC_FORM_BYTES,  /* exactly as they are */
};

struct esc_assignment {
	struct esc_path path;
	struct esc_str value;
	enum esc_secret_mode secret_mode;
	enum esc_value_form form;
	bool allows_empty; /* allows an empty secret */
	/* Set if the command line has several PATH VALUE pairs. The value then cannot be a secret,
	 * since the words after it may be the rest of that secret. */
	bool is_one_of_several;
	bool starts_with_values; /* the path was typed as `values.`, which is where paths start */
	/* The environment's values, to see what is inherited. NULL if they cannot be had. */
	const struct esc_value *before;
	struct esc_buf *notices; /* gets a line for each change that the user did not ask for */
};

/* Replaces the text of a definition by one in the arena. With no cipher, a secret is written as a
 * plain fn::secret, for the save to seal. */
int esc_assign(const struct esc_assignment *assignment, const struct esc_cipher *cipher,
	       struct esc_arena *arena, struct esc_str *text, struct esc_err *err);
