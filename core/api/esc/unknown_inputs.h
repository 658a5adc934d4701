/* Refusing the parts of a request that its route would ignore. Its sender may count on any of them,
 * and would take the reply for that of another question. */
#pragma once

#include "core/api/esc/call.h"

/* What a route reads. The lists have spaces between their names, and may be NULL. */
struct esc_api_inputs {
	const char *query;
	const char *members; /* of a JSON body; those of an inner object are OUTER.INNER */
	bool takes_definition;
	bool takes_precondition;
};

/* Makes the first such part the call's flaw. One that is empty, 0 or false asks for nothing. */
void esc_api_refuse_unknown_inputs(struct esc_api_call *call, const struct esc_api_inputs *inputs);
