/* Turns the `${NAME}` of a .env file into references. */
#pragma once

#include "core/lang/yaml/node.h"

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
