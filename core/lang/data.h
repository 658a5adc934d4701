/* Files of plain data, and their way into a definition. No message holds a value. */
#pragma once

#include "core/lang/node.h"
#include "core/lang/path.h"

enum esc_data_format {
	ESC_DATA_ANY, /* to be told from the name, or else from the text */
	ESC_DATA_DOTENV,
	ESC_DATA_JSON,
	ESC_DATA_YAML,
};

/* Its nodes point to it, so it must not be moved. */
struct esc_data {
	struct esc_text source;
	enum esc_data_format format;
	const struct esc_node *root; /* without repeated keys; numbers are spelt as JSON allows */
};

/* ESC_DATA_ANY for a name that is none of dotenv, env, json, yaml and yml. */
enum esc_data_format esc_data_format_named(struct esc_str name);
/* Fills in data whose source has a name, and whose format may be set. Warnings are one line each.
 */
int esc_data_read(struct esc_arena *arena, struct esc_str bytes, struct esc_data *data,
		  struct esc_buf *warnings, struct esc_err *err);

struct esc_importing {
	const struct esc_node *data;
	struct esc_path path;
	/* Otherwise strings are secret, as are numbers whose key suggests it, and whatever replaces
	 * a secret. */
	bool is_plaintext;
	bool hides_secrets; /* for show: such a definition cannot be saved */
};

/* Replaces the text of a definition by one in the arena. Its new secrets are yet to be sealed. */
int esc_data_import(const struct esc_importing *importing, struct esc_arena *arena,
		    struct esc_str *text, struct esc_err *err);
