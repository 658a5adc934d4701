/* Reads a data file in any of the supported formats. */
#include "core/base/encoding.h"
#include "core/base/utf8.h"
#include "core/lang/import/readers.h"
#include "core/lang/value/json.h"

/* Refuses all but UTF-8, since guessing another encoding could silently change a password. */
static void check_encoding(const struct esc_text *source, struct esc_diagnostics *diagnostics) {
	for (size_t at = 0; at < source->text.len;) {
		struct esc_rune rune = esc_utf8_next(esc_str_from(source->text, at));
		if (!rune.valid || !rune.code) {
			const struct esc_place place = esc_text_place(source, at);
			esc_error(diagnostics, &place,
				  "this is not UTF-8 text; save the file as UTF-8");
			return;
		}
		at += rune.len;
	}
}

static const struct esc_node *node_of(struct esc_arena *arena, const struct esc_value *value) {
	if (!esc_value_is_container(value))
		return esc_node_scalar(arena, value->kind, value->text);
	struct esc_node_builder builder = { .arena = arena, .node = { .kind = value->kind } };
	for (size_t i = 0; i < value->count; i++)
		esc_node_builder_add(
			&builder,
			value->kind == ESC_OBJECT
				? esc_node_scalar(arena, ESC_STRING, value->members[i].key)
				: NULL,
			node_of(arena, esc_value_child(value, i)));
	return esc_node_builder_finish(&builder);
}

static const struct esc_node *read_yaml(struct esc_text *source,
					struct esc_diagnostics *diagnostics) {
	const struct esc_node *root =
		esc_yaml_read_data(source, source->text, diagnostics).documents;
	esc_yaml_blame_no_break_space(source, diagnostics);
	/* The reader's only warning is of a further document, whose values would be lost. */
	for (size_t i = 0; !diagnostics->errors && i < diagnostics->count; i++) {
		struct esc_place place = diagnostics->items[i].place;
		esc_error(diagnostics, &place, "a second YAML document; import one at a time");
	}
	return root;
}

static int read_root(struct esc_data *data, struct esc_diagnostics *diagnostics,
		     struct esc_err *err) {
	if (data->format == ESC_DATA_JSON) {
		const struct esc_value *value;
		int rc = esc_json_read_file(ESC_BUILDER(diagnostics->arena), &data->source, &value,
					    err);
		if (rc == 0)
			data->root = node_of(diagnostics->arena, value);
		return rc;
	}
	data->root = data->format == ESC_DATA_YAML
			     ? read_yaml(&data->source, diagnostics)
			     : esc_dotenv_read(&data->source, !data->keeps_variables, diagnostics);
	if (data->root && !diagnostics->errors)
		data->root = esc_data_normalize(data->root, diagnostics);
	return esc_diagnostics_fail(diagnostics, err);
}

static int refuse_format(const struct esc_text *source, const char *format, struct esc_err *err) {
	esc_err_clear(err);
	return esc_fail(
		err, -EINVAL,
		"%s looks like %s, but only .env, JSON and YAML files are read; convert it, or "
		"name its format with --format",
		ESC_QUOTE(source->name), format);
}

static int read_values(struct esc_data *data, struct esc_diagnostics *diagnostics,
		       struct esc_err *err) {
	int rc = read_root(data, diagnostics, err);
	if (rc < 0)
		return rc;
	if (diagnostics->arena->exhausted)
		return esc_fail_exhausted(err);
	if (!data->root || !data->root->first)
		return esc_fail(err, -EINVAL,
				"%s holds no keys and values; check the file, or name its format "
				"with --format",
				ESC_QUOTE(data->source.name));
	return 0;
}

int esc_data_read(struct esc_arena *arena, struct esc_str bytes, struct esc_data *data,
		  struct esc_buf *warnings, struct esc_err *err) {
	struct esc_text *source = &data->source;
	struct esc_diagnostics diagnostics = { .arena = arena };
	if (!esc_text_decode(arena, bytes, &source->text))
		return esc_fail(err, -EINVAL, "%s is not valid UTF-16; save it as UTF-8",
				ESC_QUOTE(source->name));
	check_encoding(source, &diagnostics);
	int rc = esc_diagnostics_fail(&diagnostics, err);
	if (rc < 0)
		return rc;
	bool is_detected = data->format == ESC_DATA_ANY;
	const char *foreign = is_detected ? esc_foreign_format_named(source) : NULL;
	if (foreign)
		return refuse_format(source, foreign, err);
	if (is_detected)
		data->format = esc_data_format_detect(source);
	rc = read_values(data, &diagnostics, err);
	foreign = rc == -EINVAL && is_detected ? esc_foreign_format_guess(source) : NULL;
	if (rc < 0)
		return foreign ? refuse_format(source, foreign, err) : rc;
	esc_text_hide(source, arena, (struct esc_span){ .begin = 0, .end = source->text.len });
	if (arena->exhausted)
		return esc_fail_exhausted(err);
	esc_diagnostics_write(warnings, &diagnostics, ESC_WARNING);
	return 0;
}
