/* A format and a path, as the commands that show values are given them. */
#pragma once

#include "client/cli/common/cli.h"
#include "core/format/dialect.h"
#include "core/format/format.h"
#include "core/lang/value/path.h"

#define ESC_FORMAT_NAMES "json, yaml, string, detailed, flat-json, dotenv, shell, docker or systemd"
#define ESC_FORMAT_CHOICES "json|yaml|string|detailed|flat-json|dotenv|shell|docker|systemd"

extern const struct esc_flag_spec esc_flag_output_format, esc_flag_show_secrets;

struct esc_output {
	const struct esc_format *format; /* or NULL, and then there is a dialect */
	const struct esc_dialect *dialect;
	struct esc_path path;
	bool is_for_diff; /* no program will take it, so it shows a variable from any import */
};

/* An unknown format is a usage error. */
int esc_output_choose(struct esc_cli *cli, const char *format, const char *path,
		      struct esc_output *ret, struct esc_err *err);

/* As esc_value_at(), but a path that leads to nothing is an error. */
int esc_output_find(struct esc_arena *arena, const struct esc_value *root, struct esc_path path,
		    const struct esc_value **ret, struct esc_err *err);

/* These take the value at the path, or NULL. With a path, a dialect has that object's scalars. */
/* Makes no file: in a dialect, the path of one is unknown. */
int esc_output_render(const struct esc_output *output, const struct esc_value *value,
		      struct esc_buf *buf, struct esc_err *err);
/* In a dialect, writes `files` to a private directory, which stays. */
int esc_output_print(const struct esc_output *output, const struct esc_value *value,
		     struct esc_err *err);
/* As JSON with no final newline, for Markdown; nothing for NULL. Check the arena. */
int esc_output_json(const struct esc_output *output, const struct esc_value *value,
		    struct esc_arena *arena, struct esc_str *ret, struct esc_err *err);
