/* The syntaxes for writing variables: dotenv, shell, docker and systemd. Each carries a variable
 * exactly, or refuses it. Dialects are constants, and the caller owns the buffer. The functions are
 * thread-safe. */
#pragma once

#include "core/format/variables.h"

struct esc_dialect {
	const char *name;
	/* Returns why the variable cannot be written, or NULL. It is never called with a NUL
	 * byte. */
	const char *(*check)(struct esc_str name, struct esc_str text);
	const char *prefix; /* before NAME= */
	void (*quote)(struct esc_buf *buf, struct esc_str text);
	char terminator;
};

/* `NAME=text` and a NUL, as execve takes them. It has no name that users can ask for. */
extern const struct esc_dialect esc_dialect_process;

/* NULL if there is none of that name. */
const struct esc_dialect *esc_dialect_find(const char *name);
/* The text of each file variable must be its path by now. -EINVAL names a variable that the dialect
 * cannot carry, or that esc_variables_check() refuses. */
int esc_dialect_render(const struct esc_dialect *dialect, struct esc_variables variables,
		       struct esc_buf *buf, struct esc_err *err);

/* Returns why no quoting of this UTF-8 text reads back the same in python-dotenv, Node's dotenv,
 * direnv and `escfs env import`; or NULL. */
const char *esc_dotenv_check(struct esc_str text);
/* Writes text that esc_dotenv_check() accepts. */
void esc_dotenv_quote(struct esc_buf *buf, struct esc_str text);
