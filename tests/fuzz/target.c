#include "tests/fuzz/target.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/base/err.h"
#include "core/base/utf8.h"

#define SEPARATOR "\n====\n"

static struct target *targets;
static const struct target *chosen;

void target_register(struct target *target) {
	target->next = targets;
	targets = target;
}

void target_fail(const char *file, int line, const char *claim) {
	fprintf(stderr, "%s:%d: failed: %s\n", file, line, claim);
	abort();
}

void target_compare(const char *file, int line, struct esc_str a, struct esc_str b) {
	if (esc_str_eq(a, b))
		return;
	fprintf(stderr, "one is   %s\nthe other %s\n", ESC_QUOTE(a), ESC_QUOTE(b));
	target_fail(file, line, "the two are the same");
}

struct esc_str next_part(struct esc_arena *arena, struct esc_str *input) {
	size_t len = esc_str_find(*input, ESC_STR(SEPARATOR));
	char *copy = ESC_NEW(arena, char, len);
	REQUIRE(copy);
	memcpy(copy, input->ptr, len);
	*input = esc_str_from(*input, ESC_MIN(len + strlen(SEPARATOR), input->len));
	return (struct esc_str){ copy, len };
}

bool contains(struct esc_str text, const char *part) {
	return esc_str_find(text, esc_str_of(part)) < text.len;
}

bool is_fit_message(const char *message) {
	return *message && esc_utf8_plain_length(esc_str_of(message)) != SIZE_MAX;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer sets the type */
int LLVMFuzzerInitialize(int *argc, char ***argv) {
	(void)argc;
	(void)argv;
	const char *name = getenv("ESCFS_FUZZ_TARGET");
	for (chosen = targets; chosen; chosen = chosen->next) {
		if (!name)
			puts(chosen->name);
		else if (strcmp(name, chosen->name) == 0)
			return 0;
	}
	if (name)
		fprintf(stderr, "There is no target %s.\n", ESC_QUOTE_TEXT(name));
	exit(name ? EXIT_FAILURE : EXIT_SUCCESS);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
	ESC_ARENA(arena);
	chosen->run(&arena, (struct esc_str){ size ? (const char *)data : "", size });
	return 0;
}
