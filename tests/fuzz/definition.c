/* Definitions: evaluating them, and showing the result. */
#include "core/base/limits.h"
#include "core/base/utf8.h"
#include "core/format/dialect.h"
#include "core/format/format.h"
#include "core/format/redact.h"
#include "core/lang/edit/seal.h"
#include "core/lang/eval/eval.h"
#include "core/lang/yaml/yaml_read.h"
#include "tests/fuzz/evaluate.h"
#include "tests/fuzz/target.h"

/* Whether the text has the canary, and only inside secrets. */
static bool guards_canary(struct esc_arena *arena, struct esc_str text) {
	struct esc_str sealed;
	return contains(text, CANARY) &&
	       esc_seal(arena, ESC_STR("root"), text, &toy_cipher, &sealed, NO_ERR) == 0 &&
	       !contains(sealed, CANARY);
}

static void check_diagnostics(const struct esc_diagnostics *diagnostics, bool hides_canary) {
	ESC_BUF(text);
	esc_diagnostics_write(&text, diagnostics, ESC_WARNING);
	REQUIRE(!hides_canary || !contains(esc_buf_str(&text), CANARY));
	for (struct esc_str rest = esc_buf_str(&text); rest.len;) {
		struct esc_rune rune = esc_utf8_next(rest);
		REQUIRE(rune.code == '\n' || rune.code == '\t' || esc_rune_is_displayable(rune));
		rest = esc_str_from(rest, rune.len);
	}
}

/* Numbers are left out: YAML has its own spelling of them. */
static void require_node_is(const struct esc_node *node, const struct esc_value *value) {
	REQUIRE(node && value);
	if (value->kind == ESC_STRING && esc_utf8_is_valid(value->text)) {
		REQUIRE(node->kind == ESC_STRING);
		REQUIRE_SAME(node->text, value->text);
	} else if (esc_value_is_container(value)) {
		REQUIRE(node->kind == value->kind && node->count == value->count);
		for (const struct esc_node *child = node->first; child; child = child->next)
			require_node_is(child, child->key
						       ? esc_value_member(value, child->key->text)
						       : value->items[child->index]);
	}
}

static void check_yaml_reads_back(struct esc_arena *arena, const struct esc_value *value) {
	ESC_BUF(text);
	esc_format_yaml.write(&text, value);
	struct esc_text source = { ESC_STR("yaml") };
	struct esc_diagnostics diagnostics = { arena };
	if (!contains(esc_buf_str(&text), "!!binary"))
		require_node_is(esc_yaml_read(&source, esc_buf_str(&text), &diagnostics).documents,
				value);
}

static void check_renderings(struct esc_arena *arena, const struct esc_value *value) {
	static const char *const formats[] = { "json", "yaml", "detailed", "string" };
	static const char *const dialects[] = { "dotenv", "shell", "docker", "systemd" };
	ESC_BUF(text);
	for (size_t i = 0; i < ESC_COUNT(formats); i++) {
		const struct esc_format *format;
		REQUIRE(esc_format_find(formats[i], &format, NO_ERR) == 0);
		struct esc_err err = { 0 };
		REQUIRE(esc_format_render(format, value, &text, &err) == 0 ||
			(format->is_json &&
			 esc_refuse_binary(value, (struct esc_path){ 0 }, NO_ERR) < 0 &&
			 is_fit_message(err.msg)));
	}
	for (size_t i = 0; i < ESC_COUNT(dialects); i++) {
		struct esc_err err = { 0 };
		REQUIRE(esc_dialect_render(esc_dialect_find(dialects[i]),
					   esc_variables_of(arena, value), &text, &err) == 0 ||
			is_fit_message(err.msg));
	}
}

static void check_packing(struct esc_arena *arena, const struct esc_value *value) {
	struct esc_str packed;
	const struct esc_value *unpacked;
	REQUIRE(esc_value_pack(arena, &toy_cipher, value, &packed, NO_ERR) == 0);
	REQUIRE(esc_value_unpack(arena, &toy_cipher, packed, &unpacked, NO_ERR) == 0);
	REQUIRE(esc_value_compare(value, unpacked) == 0);
}

/* A definition, and the one that it may import. */
TARGET(definition) {
	struct esc_str text = next_part(arena, &input), import = next_part(arena, &input);
	bool hides_canary = contains(import, CANARY)
				    ? !contains(text, CANARY) && guards_canary(arena, import)
				    : guards_canary(arena, text);
	struct esc_result checked, opened;
	evaluate(arena, ESC_MODE_CHECK, text, import, &checked);
	check_diagnostics(&checked.diagnostics, hides_canary);
	bool opens = evaluate(arena, ESC_MODE_OPEN, text, import, &opened);
	check_diagnostics(&opened.diagnostics, hides_canary);
	if (!opens)
		return;
	REQUIRE(!hides_canary ||
		!contains(json_of(arena, esc_redact(arena, opened.value)), CANARY));
	check_renderings(arena, opened.value);
	if (opened.value->depth < ESC_NESTING_MAX / 2 &&
	    !(opened.value->flags & ESC_HOLDS_UNKNOWN)) {
		check_yaml_reads_back(arena, opened.value);
		check_packing(arena, opened.value);
	}
}
