#include "core/format/filename.h"

#include "core/base/buf.h"
#include "core/base/utf8.h"
#include "tests/unit/check.h"

#define NAME(key, depth) esc_str_of(esc_filename_of_key(ESC_STR(key), depth).text)

TEST(file_names_escape_only_what_they_must) {
	CHECK_STR(NAME("a/b%c\n", ESC_NESTED), "a%2Fb%25c%0A");
	CHECK_STR(NAME("", ESC_NESTED), "%");
	CHECK_STR(NAME("..", ESC_NESTED), "%2E.");
	CHECK_STR(NAME(".esc", ESC_NESTED), "%2Eesc");
	CHECK_STR(NAME(".env", ESC_TOP_LEVEL), ".env");
	CHECK_STR(NAME("@a@", ESC_TOP_LEVEL), "%40a@");
	CHECK_STR(NAME("@a@", ESC_NESTED), "@a@");
}

TEST(a_key_has_no_second_name) {
	ESC_ARENA(arena);
	struct esc_member members[] = { { ESC_STR("a/"), &esc_null }, { ESC_STR(""), &esc_null } };
	const struct esc_value *object =
		esc_make_object(&(struct esc_value_builder){ &arena }, members, 2);
	CHECK(esc_filename_find(object, ESC_STR("a%2F"), ESC_NESTED));
	static const char *const others[] = { "a%2f", "%61%2F", "a%2F%", "%%", "a%zz" };
	for (size_t i = 0; i < ESC_COUNT(others); i++)
		CHECK(!esc_filename_find(object, esc_str_of(others[i]), ESC_NESTED));
}

static struct esc_str random_key(struct esc_arena *arena) {
	static const char *const pieces[] = { "%", "/",  ".", "@", "~",   "\n",
					      "a", "2F", "é", "€", ".esc" };
	ESC_BUF(key);
	for (uint32_t left = test_random(2) ? test_random(4) : 90 + test_random(80); left > 0;
	     left--)
		esc_buf_puts(&key, pieces[test_random(ESC_COUNT(pieces))]);
	return esc_buf_to_arena(&key, arena);
}

TEST(every_key_is_found_by_its_name) {
	ESC_ARENA(arena);
	struct esc_value_builder maker = { &arena };
	struct esc_member members[500];
	for (size_t i = 0; i < ESC_COUNT(members); i++)
		members[i] = (struct esc_member){ random_key(&arena),
						  esc_make_string(&maker, ESC_STR("")) };
	const struct esc_value *object = esc_make_object(&maker, members, ESC_COUNT(members));
	for (size_t i = 0; i < 2 * object->count; i++) {
		enum esc_depth depth = i % 2 ? ESC_NESTED : ESC_TOP_LEVEL;
		struct esc_filename file = esc_filename_of_child(object, i / 2, depth);
		struct esc_str name = esc_str_of(file.text);
		CHECK(name.len > 0 && !strchr(file.text, '/') && esc_utf8_is_valid(name));
		CHECK(esc_filename_find(object, name, depth) == object->members[i / 2].value);
	}
}
