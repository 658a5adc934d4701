/* Evaluation to the end, with the provider calls that it needs. */
#pragma once

#include "core/service/provider.h"

/* Evaluates, runs the pending calls, and evaluates again until none is left. Each call runs once
 * and each import edge is loaded once. The request's broker is not used. A call that fails is a
 * diagnostic; otherwise this returns, and the result borrows, as with esc_evaluate().
 *
 * A rotation cannot be undone. So if a later step fails, `ret->rotations` still holds those that
 * succeeded, to be written back; the rest of the result is then zeroed. */
int esc_resolve(const struct esc_request *request, struct esc_providers providers,
		struct esc_arena *arena, struct esc_result *ret, struct esc_err *err);
