/* A fuzz target hands any bytes to one reader, and requires what must hold for all of them.
 * Its seeds, and every input that ever broke it, are in inputs/NAME. */
#pragma once

#include "core/base/buf.h"

struct target {
	const char *name;
	void (*run)(struct esc_arena *arena, struct esc_str input);
	struct target *next;
};

void target_register(struct target *target);
_Noreturn void target_fail(const char *file, int line, const char *claim);
void target_compare(const char *file, int line, struct esc_str a, struct esc_str b);

#define TARGET(name)                                                                               \
	static void fuzz_##name(struct esc_arena *arena, struct esc_str input);                    \
	__attribute__((constructor)) static void register_##name(void) {                           \
		static struct target target = { #name, fuzz_##name, NULL };                        \
		target_register(&target);                                                          \
	}                                                                                          \
	static void fuzz_##name(struct esc_arena *arena, struct esc_str input)

#define REQUIRE(claim) ((claim) ? (void)0 : target_fail(__FILE__, __LINE__, #claim))
#define REQUIRE_SAME(a, b) target_compare(__FILE__, __LINE__, (a), (b))
/* A secret that must not get out. */
#define CANARY "hunter2"
#define NO_ERR (&(struct esc_err){ 0 })

/* Takes what comes before the next line `====`, or else all that is left. The copy has no
 * terminator, so that reading past its end is caught. */
struct esc_str next_part(struct esc_arena *arena, struct esc_str *input);
bool contains(struct esc_str text, const char *part);
/* Whether it is one line that a terminal or a log would only show. */
bool is_fit_message(const char *message);

/* libFuzzer's entry points, which replay.c calls too. ESCFS_FUZZ_TARGET names the target; without
 * it, the first lists them all and exits. */
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
