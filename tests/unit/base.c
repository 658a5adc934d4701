#include <stdio.h>

#include "core/base/buf.h"
#include "core/base/encoding.h"
#include "core/base/limits.h"
#include "core/base/map.h"
#include "core/base/suggest.h"
#include "tests/unit/check.h"

TEST(map_agrees_with_an_array) {
	enum {
		KEYS = 300
	};
	static char keys[KEYS][16];
	bool present[KEYS] = { 0 };
	ESC_AUTO(esc_map_done) struct esc_map map = { 0 };
	for (int i = 0; i < KEYS; i++)
		snprintf(keys[i], sizeof(keys[i]), "k%d", i);
	for (int turn = 0; turn < 2000; turn++) {
		uint32_t chosen = test_random(KEYS);
		present[chosen] = test_random(2);
		if (present[chosen])
			CHECK(esc_map_put(&map, esc_str_of(keys[chosen]), keys[chosen]) == 0);
		else
			esc_map_remove(&map, esc_str_of(keys[chosen]));
		size_t expected = 0, visited = 0;
		for (int i = 0; i < KEYS; i++) {
			CHECK(esc_map_get(&map, esc_str_of(keys[i])) ==
			      (present[i] ? keys[i] : NULL));
			expected += present[i];
		}
		for (size_t cursor = 0; esc_map_next(&map, &cursor);)
			visited++;
		CHECK(map.count == expected && visited == expected);
	}
}

TEST(arena_and_buffer_refuse_to_pass_the_limit) {
	ESC_ARENA(arena);
	CHECK(esc_arena_chars(&arena, 10) && !arena.exhausted);
	CHECK(!esc_arena_chars(&arena, ESC_EVAL_BYTES_MAX) && arena.exhausted);
	CHECK(!esc_arena_array(&arena, SIZE_MAX / 2, 4));

	ESC_BUF(buf);
	esc_buf_puts(&buf, "kept");
	CHECK(!esc_buf_extend(&buf, ESC_EVAL_BYTES_MAX));
	esc_buf_puts(&buf, "dropped");
	CHECK(buf.failed);
	CHECK_STR(esc_buf_str(&buf), "kept");
}

TEST(base64_reads_back_any_bytes) {
	ESC_ARENA(arena);
	CHECK_STR(esc_base64_encode(&arena, ESC_STR("\xfb\xff")), "+/8=");
	char bytes[40];
	for (size_t len = 0; len < sizeof(bytes); len++) {
		bytes[len] = (char)test_random(256);
		struct esc_str original = { bytes, len }, decoded;
		CHECK(esc_base64_decode(&arena, esc_base64_encode(&arena, original), &decoded));
		CHECK(esc_str_eq(decoded, original));
	}
}

TEST(quoted_text_is_one_inert_line) {
	CHECK_STR(esc_str_of(ESC_QUOTE(ESC_STR("a\n\x1b[2J\"\xff\0é"))),
		  "\"a\\x0a\\x1b[2J\\\"\\xff\\x00é\"");
}

TEST(only_a_near_name_is_suggested) {
	struct esc_suggestion near = { .typed = ESC_STR("pasword") };
	esc_suggestion_offer(&near, ESC_STR("hostname"));
	CHECK_STR(esc_str_of(ESC_HINT(&near)), "");
	esc_suggestion_offer(&near, ESC_STR("password"));
	CHECK_STR(esc_str_of(ESC_HINT(&near)), "; did you mean \"password\"?");
}
