#include "tests/unit/check.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/base/err.h"

static struct test *tests;

void test_register(struct test *test) {
	test->next = tests;
	tests = test;
}

void test_fail(const char *file, int line, const char *claim) {
	fprintf(stderr, "%s:%d: failed: %s\n", file, line, claim);
	_Exit(EXIT_FAILURE);
}

void test_compare(const char *file, int line, struct esc_str actual, struct esc_str expected) {
	if (esc_str_eq(actual, expected))
		return;
	fprintf(stderr, "got %s, expected %s\n", ESC_QUOTE(actual), ESC_QUOTE(expected));
	test_fail(file, line, "the strings are equal");
}

uint32_t test_random(uint32_t bound) {
	static uint64_t state = 1;
	state = state * 6364136223846793005U + 1442695040888963407U;
	return (uint32_t)(state >> 33) % bound;
}

int main(int argc, char **argv) {
	for (const struct test *test = tests; test; test = test->next) {
		if (argc < 2) {
			puts(test->name);
		} else if (strcmp(argv[1], test->name) == 0) {
			test->run();
			return EXIT_SUCCESS;
		}
	}
	return argc < 2 ? EXIT_SUCCESS : EXIT_FAILURE;
}
