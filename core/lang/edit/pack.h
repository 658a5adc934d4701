#pragma once

#include "core/lang/eval/eval.h"

int esc_value_pack(struct esc_arena *arena, const struct esc_cipher *cipher,
		   const struct esc_value *object, struct esc_str *ret, struct esc_err *err);
int esc_value_unpack(struct esc_arena *arena, const struct esc_cipher *cipher, struct esc_str bytes,
		     const struct esc_value **ret, struct esc_err *err);
