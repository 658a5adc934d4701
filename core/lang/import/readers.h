/* The readers behind esc_data_read(), private to this folder. The nodes that they return live in
 * the diagnostics' arena. The functions are thread-safe. */
#pragma once

#include "core/lang/import/data.h"

/* Detects the format from the file's name, or else from its text. */
enum esc_data_format esc_data_format_detect(const struct esc_text *source);
/* The name of a format that is not read, such as "TOML", if the file's name says so. Or NULL. */
const char *esc_foreign_format_named(const struct esc_text *source);
/* The same for a file that could not be read, and so by weaker signs too. */
const char *esc_foreign_format_guess(const struct esc_text *source);

/* Expands aliases and `<<` merges, makes strings of keys, and drops repeated keys and the style of
 * the source. After an error the result is incomplete. */
const struct esc_node *esc_data_normalize(const struct esc_node *root,
					  struct esc_diagnostics *diagnostics);

/* Whether the first line that is neither blank nor a comment is NAME=VALUE. */
bool esc_dotenv_recognize(struct esc_str text);
/* Gives a mapping of strings, in which keys may repeat. It stops at the first error. If it
 * `expands`, a value with a `${NAME}` that the file sets is a template, whose paths start at that
 * mapping. */
const struct esc_node *esc_dotenv_read(const struct esc_text *source, bool expands,
				       struct esc_diagnostics *diagnostics);

struct esc_dotenv_entry {
	struct esc_str name;
	struct esc_node value;
	/* The offsets in the value of each `$` that is neither escaped nor in single quotes. */
	const size_t *dollars;
	size_t dollar_count;
};

/* Makes a template of each value that names another entry, and warns of any other variable. */
void esc_dotenv_expand(struct esc_dotenv_entry *entries, size_t count,
		       struct esc_diagnostics *diagnostics);
