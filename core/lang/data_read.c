#include "core/base/encoding.h"
#include "core/base/utf8.h"
#include "core/lang/data.h"
#include "core/lang/dotenv.h"
#include "core/lang/edit.h"
#include "core/lang/json.h"

enum esc_data_format esc_data_format_named(struct esc_str name) {
	if (esc_str_is_nocase(name, "dotenv") || esc_str_is_nocase(name, "env"))
		return ESC_DATA_DOTENV;
	if (esc_str_is_nocase(name, "yaml") || esc_str_is_nocase(name, "yml"))
		return ESC_DATA_YAML;
	return esc_str_is_nocase(name, "json") ? ESC_DATA_JSON : ESC_DATA_ANY;
}

static enum esc_data_format detect(const struct esc_text *source) {
	struct esc_str name = source->name, extension, unused;
	while (esc_str_cut(name, '/', &unused, &extension))
		name = extension;
	size_t dot = name.len;
	while (dot && name.ptr[dot - 1] != '.')
		dot--;
	enum esc_data_format format =
		dot ? esc_data_format_named(esc_str_from(name, dot)) : ESC_DATA_ANY;
	if (format != ESC_DATA_ANY)
		return format;
	if (esc_str_starts(name, ".env") || esc_dotenv_recognize(source->text))
		return ESC_DATA_DOTENV;
	struct esc_str text = esc_str_trim(source->text);
	return text.len && esc_is_one_of(text.ptr[0], "{[") ? ESC_DATA_JSON : ESC_DATA_YAML;
}

/* A guess at another encoding could change a password without a word. */
static void check_encoding(const struct esc_text *source, struct esc_diagnostics *diagnostics) {
	for (size_t at = 0; at < source->text.len;) {
		struct esc_rune rune = esc_utf8_next(esc_str_from(source->text, at));
		if (!rune.valid || !rune.code) {
			struct esc_position position = esc_text_position(source, at);
			esc_error(diagnostics, (&(struct esc_place){ source, position, position }),
				  "this is not UTF-8 text; save the file as UTF-8");
			return;
		}
		at += rune.len;
	}
}

static const struct esc_node *node_of(struct esc_arena *arena, const struct esc_value *value) {
	if (!esc_value_is_container(value))
		return esc_node_scalar(arena, value->kind, value->text);
	struct esc_collector collector = { arena, { value->kind } };
	for (size_t i = 0; i < value->count; i++)
		esc_collect(&collector,
			    value->kind == ESC_OBJECT
				    ? esc_node_scalar(arena, ESC_STRING, value->members[i].key)
				    : NULL,
			    node_of(arena, esc_value_child(value, i)));
	return esc_collected(&collector);
}

/* YAML would make 7 of 007, and round a long number. */
static const struct esc_node *settle_number(const struct esc_node *node,
					    struct esc_diagnostics *diagnostics) {
	struct esc_str written = esc_node_spelling(node);
	const struct esc_value *value;
	bool is_json = esc_json_read(&(struct esc_maker){ diagnostics->arena }, written, &value,
				     &(struct esc_err){ 0 }) == 0;
	if (!is_json)
		esc_warn(diagnostics, &node->place,
			 "this is imported as a string, since as a number it would not read back "
			 "as typed");
	return esc_node_scalar(diagnostics->arena, is_json ? ESC_NUMBER : ESC_STRING, written);
}

/* A password that starts with ! or & and has no quotes would lose its first word. */
static void check_scalar(const struct esc_node *node, struct esc_diagnostics *diagnostics) {
	const struct esc_place *place = &node->place;
	struct esc_str written =
		esc_str_slice(place->source->text, place->begin.byte, place->end.byte);
	if ((esc_str_starts(written, "!") && !esc_str_starts(written, "!!")) ||
	    (esc_str_starts(written, "&") && node->kind == ESC_NULL))
		esc_error(diagnostics, place, "YAML takes this for a tag or an anchor; quote it");
	esc_yaml_warn_of_false_separator(node, diagnostics);
}

/* Drops repeated keys and the style of the source. */
static const struct esc_node *settle(const struct esc_node *node,
				     struct esc_diagnostics *diagnostics) {
	if (!esc_node_is_collection(node)) {
		check_scalar(node, diagnostics);
		return node->is_respelled ? settle_number(node, diagnostics) : node;
	}
	struct esc_collector kept = { diagnostics->arena, { node->kind } };
	ESC_AUTO(esc_map_done) struct esc_map last = { 0 };
	esc_index_entries(kept.arena, node, true, &last);
	for (const struct esc_node *entry = node->first; entry; entry = entry->next) {
		const struct esc_node *winner =
			entry->key ? esc_map_get(&last, entry->key->text) : NULL;
		if (winner && winner != entry)
			esc_warn(diagnostics, &entry->place,
				 "this key is set again on line %u, which is the one that counts",
				 winner->place.begin.line);
		else
			esc_collect(&kept, entry->key, settle(entry, diagnostics));
	}
	return esc_collected(&kept);
}

static const struct esc_node *read_yaml(struct esc_text *source,
					struct esc_diagnostics *diagnostics) {
	const struct esc_node *root = esc_yaml_read(source, source->text, diagnostics).documents;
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
		int rc = esc_json_read_file(&(struct esc_maker){ diagnostics->arena },
					    &data->source, &value, err);
		if (rc == 0)
			data->root = node_of(diagnostics->arena, value);
		return rc;
	}
	data->root = data->format == ESC_DATA_YAML ? read_yaml(&data->source, diagnostics)
						   : esc_dotenv_read(&data->source, diagnostics);
	if (data->root && !diagnostics->errors)
		data->root = settle(data->root, diagnostics);
	return esc_diagnostics_fail(diagnostics, err);
}

int esc_data_read(struct esc_arena *arena, struct esc_str bytes, struct esc_data *data,
		  struct esc_buf *warnings, struct esc_err *err) {
	struct esc_text *source = &data->source;
	struct esc_diagnostics diagnostics = { arena };
	if (!esc_text_decode(arena, bytes, &source->text))
		return esc_fail(err, -EINVAL, "%s is not valid UTF-16; save it as UTF-8",
				ESC_QUOTE(source->name));
	check_encoding(source, &diagnostics);
	if (data->format == ESC_DATA_ANY)
		data->format = detect(source);
	int rc = esc_diagnostics_fail(&diagnostics, err);
	if (rc == 0)
		rc = read_root(data, &diagnostics, err);
	if (rc < 0)
		return rc;
	esc_text_hide(source, arena, (struct esc_span){ 0, source->text.len });
	if (arena->exhausted)
		return esc_fail_exhausted(err);
	if (!data->root || !data->root->first)
		return esc_fail(err, -EINVAL,
				"%s holds no keys and values; check the file, or name its format "
				"with --format",
				ESC_QUOTE(source->name));
	esc_diagnostics_write(warnings, &diagnostics, ESC_WARNING);
	return 0;
}
