/* What the commands that show or use values share: opening an environment, output formats, `files`,
 * and reading a revision without providers. Results live in the given arena or the command's. Only
 * the main thread calls. */
#pragma once

#include "client/cli/common/client.h"
#include "core/format/dialect.h"
#include "core/format/variables.h"

extern const struct esc_flag_spec esc_flag_lifetime;

/* Opens the environment of the first operand. The store is closed again on return. */
int esc_open_values(struct esc_cli *cli, struct esc_path path, const struct esc_value **ret,
		    struct esc_err *err);

#define ESC_FORMAT_NAMES "json, yaml, string, detailed, flat-json, dotenv, shell, docker or systemd"
#define ESC_FORMAT_CHOICES "json|yaml|string|detailed|flat-json|dotenv|shell|docker|systemd"

extern const struct esc_flag_spec esc_flag_output_format, esc_flag_show_secrets;

struct esc_output {
	const struct esc_format *format; /* or NULL, and then there is a dialect */
	const struct esc_dialect *dialect;
	struct esc_path path;
	bool is_for_diff; /* only people read a diff, so variables from any import are shown */
};

/* An unknown format is a usage error. */
int esc_output_choose(struct esc_cli *cli, const char *format, const char *path,
		      struct esc_output *ret, struct esc_err *err);

/* As esc_value_at(), but a path that leads to nothing is an error. */
int esc_output_find(struct esc_arena *arena, const struct esc_value *root, struct esc_path path,
		    const struct esc_value **ret, struct esc_err *err);

/* The next three take the value at the path, or NULL. With a path, a dialect shows that object's
 * scalars. Rendering writes no file, so a dialect shows a file's path as unknown. */
int esc_output_render(const struct esc_output *output, const struct esc_value *value,
		      struct esc_buf *buf, struct esc_err *err);
/* In a dialect, writes `files` to a private directory, which stays. */
int esc_output_print(const struct esc_output *output, const struct esc_value *value,
		     struct esc_err *err);
/* As JSON with no final newline, for Markdown; nothing for NULL. Check the arena. */
int esc_output_json(const struct esc_output *output, const struct esc_value *value,
		    struct esc_arena *arena, struct esc_str *ret, struct esc_err *err);

/* A file's name: a number and the key's extension, by which programs choose a parser. The rest of
 * the key is left out, since it may be any text. Check the arena. */
const char *esc_file_name(struct esc_arena *arena, size_t number, struct esc_str key);
/* Writes each file, and makes its path the variable's text. The directory is made only if there
 * is a file. */
int esc_files_write(struct esc_private_dir *dir, struct esc_variables variables,
		    struct esc_arena *arena, struct esc_err *err);

struct esc_view_parts {
	bool definition, values;
	bool decrypted; /* the definition's secrets; those of the values are always in clear */
};

struct esc_revision_view {
	struct esc_ref ref; /* reading the definition turns its version into a number */
	struct esc_str definition;
	const struct esc_value *values;
};

/* Fills in the wanted parts, both from the same revision. */
int esc_revision_view_read(const struct esc_client *client, struct esc_cli *cli,
			   struct esc_view_parts wanted, struct esc_revision_view *shown,
			   struct esc_err *err);
/* A definition with its secrets in clear or, if the caller may not have that, nothing. */
struct esc_str esc_decrypted_if_allowed(const struct esc_client *client, const struct esc_ref *ref,
					struct esc_arena *arena);
