/* A format and a path, as the commands that show values are given them. */
#include "client/cli/open/open.h"

#include "core/format/lookup.h"
#include "core/format/redact.h"

const struct esc_flag_spec esc_flag_output_format = { .name = "format",
						      .letter = 'f',
						      .value = "FORMAT",
						      .help = ESC_FORMAT_NAMES " (default: json)",
						      .choices = ESC_FORMAT_CHOICES };
const struct esc_flag_spec esc_flag_show_secrets = { .name = "show-secrets",
						     .help = "show secrets in clear" };

int esc_output_choose(struct esc_cli *cli, const char *format, const char *path,
		      struct esc_output *ret, struct esc_err *err) {
	*ret = (struct esc_output){ .dialect = esc_dialect_find(format) };
	/* Other commands show placeholders, which must never be applied, or have no name for the
	 * Secret. */
	if (strcmp(format, ESC_K8S_SECRET) == 0)
		return esc_fail(err, ESC_USAGE, "only `escfs open` has the output format '%s'",
				format);
	if (!ret->dialect && esc_format_find(format, &ret->format, err) < 0)
		return ESC_USAGE;
	return esc_path_parse(&cli->arena, esc_str_of(path), &ret->path, err);
}

int esc_output_find(struct esc_arena *arena, const struct esc_value *root, struct esc_path path,
		    const struct esc_value **ret, struct esc_err *err) {
	*ret = esc_value_at(arena, root, path);
	if (arena->exhausted)
		return esc_fail_memory(err);
	return *ret ? 0 : esc_fail_missing(root, path, err);
}

static int list_variables(const struct esc_output *output, const struct esc_value *value,
			  struct esc_arena *arena, struct esc_variables *ret, struct esc_err *err) {
	*ret = (struct esc_variables){ 0 };
	if (!value)
		return 0;
	if (output->path.count && value->kind != ESC_OBJECT)
		return esc_fail(err, -EINVAL, "%s: the path must lead to an object, not %s",
				output->dialect->name, esc_kind_name(value->kind));
	*ret = output->path.count ? esc_variables_in(arena, value) : esc_variables_of(arena, value);
	return arena->exhausted ? esc_fail_memory(err) : 0;
}

int esc_output_render(const struct esc_output *output, const struct esc_value *value,
		      struct esc_buf *buf, struct esc_err *err) {
	if (!output->dialect)
		return esc_format_render_at(output->format, value ? value : &esc_null, output->path,
					    buf, err);
	ESC_ARENA(arena);
	struct esc_variables variables;
	int rc = list_variables(output, value, &arena, &variables, err);
	for (size_t i = 0; i < variables.count; i++) {
		struct esc_variable *variable = &variables.items[i];
		/* A diff still says that a secret file changed. */
		if (variable->is_file && !esc_str_is(variable->text, ESC_CHANGED_TEXT))
			variable->text = ESC_STR(ESC_UNKNOWN_TEXT);
		if (output->is_for_diff)
			variable->foreign_import = ESC_STR("");
	}
	return rc < 0 ? rc : esc_dialect_render(output->dialect, variables, buf, err);
}

static int render_with_files(const struct esc_output *output, const struct esc_value *value,
			     struct esc_private_dir *dir, struct esc_buf *buf,
			     struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_variables variables;
	int rc = list_variables(output, value, &arena, &variables, err);
	if (rc == 0)
		rc = esc_files_write(dir, variables, &arena, err);
	return rc < 0 ? rc : esc_dialect_render(output->dialect, variables, buf, err);
}

int esc_output_print(const struct esc_output *output, const struct esc_value *value,
		     struct esc_err *err) {
	ESC_PRIVATE_DIR(dir);
	ESC_BUF(text);
	int rc = output->dialect ? render_with_files(output, value, &dir, &text, err)
				 : esc_output_render(output, value, &text, err);
	if (rc == 0)
		rc = esc_print_buf(&text, err);
	if (rc == 0)
		esc_private_dir_keep(&dir);
	return rc;
}

int esc_output_json(const struct esc_output *output, const struct esc_value *value,
		    struct esc_arena *arena, struct esc_str *ret, struct esc_err *err) {
	ESC_BUF(json);
	int rc = value ? esc_refuse_binary(value, output->path, err) : 0;
	if (value && rc == 0)
		esc_json_write(&json, value, 2);
	*ret = esc_buf_to_arena(&json, arena);
	return rc;
}
