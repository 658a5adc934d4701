#include "client/cli/show/output.h"

#include "client/cli/io.h"
#include "client/cli/show/files.h"
#include "core/lang/json.h"
#include "core/view/k8s_secret.h"
#include "core/view/redact.h"

const struct esc_flag_spec esc_flag_output_format = { "format", 'f', "FORMAT",
						      ESC_FORMAT_NAMES " (default: json)",
						      ESC_FORMAT_CHOICES };
const struct esc_flag_spec esc_flag_show_secrets = { "show-secrets", 0, NULL,
						     "show secrets in clear" };

int esc_output_choose(struct esc_cli *cli, const char *format, const char *path,
		      struct esc_output *ret, struct esc_err *err) {
	*ret = (struct esc_output){ .dialect = esc_dialect_find(format) };
	/* The others show placeholders, which must never be applied, or have no name to give it. */
	if (strcmp(format, ESC_K8S_SECRET) == 0)
		return esc_fail(err, ESC_USAGE, "only `escfs open` has the output format '%s'",
				format);
	if (!ret->dialect && esc_format_find(format, &ret->format, err) < 0)
		return ESC_USAGE;
	if (ret->dialect && path[0])
		return esc_fail(err, ESC_USAGE,
				"output format '%s' may not be used with a property path", format);
	return esc_path_parse(&cli->arena, esc_str_of(path), &ret->path, err);
}

int esc_output_render(const struct esc_output *output, const struct esc_value *value,
		      struct esc_buf *buf, struct esc_err *err) {
	value = value ? value : &esc_null;
	if (!output->dialect)
		return esc_format_render(output->format, value, buf, err);
	ESC_ARENA(arena);
	struct esc_variables variables = esc_variables_of(&arena, value);
	for (size_t i = 0; i < variables.count; i++) {
		struct esc_variable *variable = &variables.items[i];
		/* A diff still says that a secret file changed. */
		if (variable->is_file && !esc_str_is(variable->text, ESC_CHANGED_TEXT))
			variable->text = ESC_STR(ESC_UNKNOWN_TEXT);
	}
	return arena.exhausted ? esc_fail_memory(err)
			       : esc_dialect_render(output->dialect, variables, buf, err);
}

int esc_output_print(const struct esc_output *output, const struct esc_value *value,
		     struct esc_err *err) {
	value = value ? value : &esc_null;
	if (!output->dialect)
		return esc_print_value(output->format, value, err);
	ESC_ARENA(arena);
	ESC_PRIVATE_DIR(dir);
	ESC_BUF(text);
	struct esc_variables variables = esc_variables_of(&arena, value);
	int rc = arena.exhausted ? esc_fail_memory(err)
				 : esc_files_write(&dir, variables, &arena, err);
	if (rc == 0)
		rc = esc_dialect_render(output->dialect, variables, &text, err);
	if (rc == 0)
		rc = esc_print_buf(&text, err);
	if (rc == 0)
		esc_private_dir_keep(&dir);
	return rc;
}

struct esc_str esc_output_json(struct esc_arena *arena, const struct esc_value *value) {
	ESC_BUF(json);
	if (value)
		esc_json_write(&json, value, 2);
	return esc_buf_keep(&json, arena);
}
