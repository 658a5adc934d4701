/* Reads .env, JSON and YAML files, and imports their data into a definition, for `env import`. No
 * message holds a value. Data lives in the arena, and the caller owns the report. The functions are
 * thread-safe. */
#pragma once

#include "core/lang/yaml/node.h"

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
	bool keeps_variables; /* `${NAME}` in a .env file is text, and no reference */
	const struct esc_node
		*root; /* without repeated keys or aliases; numbers are spelt as JSON allows */
};

/* ESC_DATA_ANY for a name that is none of dotenv, env, json, yaml and yml. */
enum esc_data_format esc_data_format_named(struct esc_str name);
/* Fills in data whose source has a name, and whose options may be set. Warnings are one line each.
 */
int esc_data_read(struct esc_arena *arena, struct esc_str bytes, struct esc_data *data,
		  struct esc_buf *warnings, struct esc_err *err);

/* An fnmatch() pattern that makes the keys or paths it matches, and all below, secret or plain. */
struct esc_key_rule {
	const char *glob;
	bool is_secret;   /* such a rule wins over the others that match the same key */
	bool has_matched; /* set by the import */
};

/* The paths of the scalars, within the data. Each list is separated by commas. */
struct esc_import_report {
	struct esc_buf secret, plain;
	struct esc_buf
		exposed; /* plain because of `is_plaintext`, though they were or look secret */
};

void esc_import_report_done(struct esc_import_report *report);

struct esc_import_args {
	const struct esc_node *data;
	struct esc_path path;
	/* If false, whatever does not look plain is secret, as is whatever replaces a secret. */
	bool is_plaintext;
	bool allows_empty;  /* an empty string may replace a secret */
	bool hides_secrets; /* for display only: the result cannot be saved */
	struct esc_key_rule *rules;
	size_t rule_count;
	/* The environment's values, to see what is inherited. NULL if they cannot be had. */
	const struct esc_value *before;
	struct esc_import_report *report; /* may be NULL; it is emptied first */
};

/* Replaces the text of a definition by one in the arena. Its new secrets are yet to be sealed. */
int esc_data_import(const struct esc_import_args *importing, struct esc_arena *arena,
		    struct esc_str *text, struct esc_err *err);
