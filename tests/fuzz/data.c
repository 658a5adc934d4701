/* Files of plain data: JSON, .env and YAML. */
#include "core/lang/import/data.h"

#include <jansson.h>

#include "core/base/encoding.h"
#include "core/format/dialect.h"
#include "core/lang/value/json.h"
#include "tests/fuzz/evaluate.h"
#include "tests/fuzz/target.h"

static json_t *by_jansson(struct esc_str text) {
	return json_loadb(text.ptr, text.len, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
}

/* It reads what jansson reads, as jansson does, and what it wrote itself. */
TARGET(json) {
	const struct esc_value_builder maker = { arena };
	const struct esc_value *value, *again;
	struct esc_err err = { 0 };
	json_auto_t *expected = memchr(input.ptr, '\0', input.len) ? NULL : by_jansson(input);
	if (esc_json_read(&maker, input, &value, &err) < 0) {
		REQUIRE(is_fit_message(err.msg));
		REQUIRE(!expected || strstr(err.msg, "limit"));
		return;
	}
	for (unsigned indent = 0; indent <= 2; indent += 2) {
		ESC_BUF(text);
		esc_json_write(&text, value, indent);
		REQUIRE(esc_json_read(&maker, esc_buf_str(&text), &again, NO_ERR) == 0);
		REQUIRE(esc_value_compare(value, again) == 0);
		json_auto_t *found = expected ? by_jansson(esc_buf_str(&text)) : NULL;
		REQUIRE(!expected || json_equal(expected, found));
	}
}

static bool read_data(struct esc_arena *arena, struct esc_str bytes, enum esc_data_format format,
		      struct esc_data *ret) {
	ESC_BUF(warnings);
	struct esc_err err = { 0 };
	*ret = (struct esc_data){ { ESC_STR("file") },
				  format,
				  .keeps_variables = format == ESC_DATA_DOTENV };
	int rc = esc_data_read(arena, bytes, ret, &warnings, &err);
	REQUIRE(rc == 0 || is_fit_message(err.msg));
	return rc == 0;
}

static void require_reads_as(struct esc_arena *arena, struct esc_str bytes,
			     const struct esc_node *expected) {
	struct esc_data data;
	REQUIRE(read_data(arena, bytes, ESC_DATA_DOTENV, &data));
	REQUIRE(esc_node_eq(data.root, expected));
}

static struct esc_str as_windows_saves_it(struct esc_arena *arena, struct esc_str text) {
	ESC_BUF(lines);
	ESC_BUF(bytes);
	for (size_t i = 0; i < text.len; i++) {
		if (text.ptr[i] == '\n' && (i == 0 || text.ptr[i - 1] != '\r'))
			esc_buf_putc(&lines, '\r');
		esc_buf_putc(&lines, text.ptr[i]);
	}
	esc_text_encode(&bytes, esc_buf_str(&lines), ESC_UTF16_LITTLE);
	return esc_buf_to_arena(&bytes, arena);
}

/* It reads the same in another encoding, and after it was written out. */
TARGET(dotenv) {
	static const char *const dialects[] = { "dotenv", "shell" };
	struct esc_data data;
	if (!read_data(arena, input, ESC_DATA_DOTENV, &data))
		return;
	require_reads_as(arena, as_windows_saves_it(arena, data.source.text), data.root);

	struct esc_variables variables = { 0 };
	bool has_return = false;
	for (const struct esc_node *entry = data.root->first; entry; entry = entry->next) {
		ESC_APPEND(arena, variables.items, variables.count,
			   (struct esc_variable){ entry->key->text, entry->text });
		has_return |= contains(entry->text, "\r");
	}
	/* For a shell, a carriage return is written as it is, and so reads as the end of a line. */
	for (size_t i = 0; i < (has_return ? 1 : ESC_COUNT(dialects)); i++) {
		ESC_BUF(text);
		if (esc_dialect_render(esc_dialect_find(dialects[i]), variables, &text, NO_ERR) ==
		    0)
			require_reads_as(arena, esc_buf_str(&text), data.root);
	}
}

static void require_holds(const struct esc_value *value, const struct esc_node *node) {
	REQUIRE(value && value->kind == node->kind);
	if ((node->kind == ESC_STRING && !node->is_template) || node->kind == ESC_NUMBER)
		REQUIRE_SAME(value->text, node->text);
	if (esc_node_is_collection(node))
		REQUIRE(value->count == node->count);
	for (const struct esc_node *child = node->first; child; child = child->next)
		require_holds(child->key ? esc_value_member(value, child->key->text)
					 : value->items[child->index],
			      child);
}

static bool has_references(const struct esc_node *variables) {
	for (const struct esc_node *entry = variables->first; entry; entry = entry->next)
		if (entry->is_template)
			return true;
	return false;
}

/* Data in any format. Imported into a definition, it evaluates to itself. */
TARGET(import) {
	struct esc_data data;
	if (!read_data(arena, input, ESC_DATA_ANY, &data))
		return;
	struct esc_step step = { ESC_STR("v") };
	for (int is_plaintext = false; is_plaintext <= true; is_plaintext++) {
		struct esc_import_args importing = { data.root, { &step, 1 }, is_plaintext };
		struct esc_str text = ESC_STR("");
		struct esc_err err = { 0 };
		if (esc_data_import(&importing, arena, &text, &err) != 0) {
			REQUIRE(is_fit_message(err.msg) && !strstr(err.msg, "not read back"));
			continue;
		}
		REQUIRE(!esc_document_parse(arena, ESC_STR("root"), text)->diagnostics.errors);
		/* References may form a cycle, which only evaluation refuses. */
		const struct esc_value *value = value_of(arena, text);
		if (value || !has_references(data.root))
			require_holds(esc_value_member(value, step.key), data.root);
	}
}
