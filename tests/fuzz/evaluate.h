/* What the targets that end in a definition share. */
#pragma once

#include "core/lang/eval/eval.h"

/* It hides text from a search, and refuses what it did not make. */
extern const struct esc_cipher toy_cipher;

/* With the doubles as providers, and `import` as every environment of the project `p`.
 * False if that gives errors, or a value too large to be worth the time. */
bool evaluate(struct esc_arena *arena, enum esc_mode mode, struct esc_str text,
	      struct esc_str import, struct esc_result *ret);
/* The value of a definition without imports; NULL where evaluate() is false. */
const struct esc_value *value_of(struct esc_arena *arena, struct esc_str text);

struct esc_str json_of(struct esc_arena *arena, const struct esc_value *value);
/* In contents and in secrecy. */
void require_same_value(const struct esc_value *a, const struct esc_value *b);
