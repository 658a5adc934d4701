/* The ways to name something: property paths, environments and files. */
#include "core/base/utf8.h"
#include "core/format/filename.h"
#include "core/lang/value/path.h"
#include "core/model/name.h"
#include "tests/fuzz/target.h"

static void require_spelling_reads_back(struct esc_arena *arena, struct esc_path path) {
	ESC_BUF(text);
	for (size_t i = 0; i < path.count; i++)
		esc_step_write(&text, path.steps[i]);
	struct esc_path again;
	REQUIRE(esc_path_parse(arena, esc_buf_str(&text), &again, NO_ERR) == 0);
	REQUIRE(again.count == path.count);
	for (size_t i = 0; i < path.count; i++) {
		REQUIRE(!again.steps[i].key.ptr == !path.steps[i].key.ptr);
		REQUIRE(again.steps[i].index == path.steps[i].index);
		REQUIRE_SAME(again.steps[i].key, path.steps[i].key);
	}
}

/* As on the command line, and as what follows `${`. */
TARGET(path) {
	struct esc_path path;
	struct esc_err err = { 0 };
	if (esc_path_parse(arena, input, &path, &err) == 0)
		require_spelling_reads_back(arena, path);
	else
		REQUIRE(is_fit_message(err.msg));
	if (!esc_path_parse_reference(arena, &input, &path))
		require_spelling_reads_back(arena, path);
}

static void check_import(const struct esc_name *org, struct esc_str text) {
	struct esc_ref ref, again;
	struct esc_err err = { 0 };
	if (esc_ref_parse_import(org, text, &ref, &err) < 0) {
		REQUIRE(is_fit_message(err.msg));
		return;
	}
	ESC_BUF(spelt);
	esc_buf_printf(&spelt, "%s@", esc_name_from(&ref.name, ESC_PROJECT));
	esc_version_write(&spelt, &ref.version);
	REQUIRE(esc_ref_parse_import(org, esc_buf_str(&spelt), &again, NO_ERR) == 0);
	REQUIRE(ref.name.level == ESC_ENV && esc_name_eq(&ref.name, &again.name));
	REQUIRE(ref.version.number == again.version.number);
	REQUIRE(esc_version_is_latest(&ref.version) == esc_version_is_latest(&again.version));
}

/* A full name, and an import. A name is safe as a path, and is spelt in one way. */
TARGET(name) {
	(void)arena;
	check_import(&(struct esc_name){ ESC_ORG, "org" }, input);
	struct esc_name name = { 0 };
	struct esc_err err = { 0 };
	if (esc_name_extend(&name, input, &err) < 0) {
		REQUIRE(is_fit_message(err.msg));
		return;
	}
	REQUIRE_SAME(esc_str_of(name.text), input);
	REQUIRE(!esc_is_one_of(input.ptr[0], "./") && !contains(input, "/.") &&
		!contains(input, "//"));
	struct esc_name parent = esc_name_ancestor(&name, name.level - 1);
	REQUIRE(esc_name_append(&parent, esc_str_of(esc_name_from(&name, name.level)), NULL) == 0);
	REQUIRE(esc_name_eq(&parent, &name));
}

/* Two keys. Each is found by its own name, and by no other. */
TARGET(filename) {
	const struct esc_value_builder maker = { arena };
	struct esc_member members[2];
	for (size_t i = 0; i < ESC_COUNT(members); i++) {
		members[i].key = next_part(arena, &input);
		members[i].value = esc_make_string(&maker, members[i].key);
	}
	const struct esc_value *object = esc_make_object(&maker, members, ESC_COUNT(members));
	for (size_t i = 0; i < 2 * ESC_COUNT(members); i++) {
		enum esc_depth depth = i % 2 ? ESC_NESTED : ESC_TOP_LEVEL;
		struct esc_str key = members[i / 2].key;
		struct esc_filename file = esc_filename_of_key(key, depth);
		struct esc_str name = esc_str_of(file.text);
		REQUIRE(name.len && !contains(name, "/") && !esc_str_is(name, ".") &&
			!esc_str_is(name, "..") && !esc_str_is(name, ESC_META_DIR));
		REQUIRE(esc_utf8_is_valid(name) || !esc_utf8_is_valid(key));
		const struct esc_value *found = esc_filename_find(object, name, depth);
		REQUIRE(found);
		REQUIRE_SAME(found->text, key);
		if ((found = esc_filename_find(object, key, depth)))
			REQUIRE(esc_str_is(key, esc_filename_of_key(found->text, depth).text));
	}
}
