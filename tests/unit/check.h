/* Unit tests in C. `unit` lists them, and `unit NAME` runs one, which may write to the working
 * directory. test_unit.py does both. */
#pragma once

#include "core/base/str.h"

struct test {
	const char *name;
	void (*run)(void);
	struct test *next;
};

void test_register(struct test *test);
_Noreturn void test_fail(const char *file, int line, const char *claim);
void test_compare(const char *file, int line, struct esc_str actual, struct esc_str expected);

#define TEST(name)                                                                                 \
	static void name(void);                                                                    \
	__attribute__((constructor)) static void register_##name(void) {                           \
		static struct test test = { #name, name, NULL };                                   \
		test_register(&test);                                                              \
	}                                                                                          \
	static void name(void)

#define CHECK(claim) ((claim) ? (void)0 : test_fail(__FILE__, __LINE__, #claim))
#define CHECK_STR(actual, literal) test_compare(__FILE__, __LINE__, (actual), ESC_STR(literal))

/* A seeded source for property tests: a number below the bound, the same in every run. */
uint32_t test_random(uint32_t bound);
