/* What a provider (fn::open) or a rotator (fn::rotate) implements. */
#pragma once

#include "core/lang/eval.h"

struct esc_provider;

/* The inputs and the state fit their schemas. The result goes in the arena, and may borrow from the
 * call. Returns 0 or -errno, with a message that holds no value. */
typedef int esc_provider_fn(const struct esc_provider *provider, const struct esc_call *call,
			    struct esc_arena *arena, const struct esc_value **ret,
			    struct esc_err *err);

struct esc_provider {
	const char *name;
	/* JSON Schemas, as JSON text; NULL accepts everything. Beside the `properties` of any
	 * object in a rotator's inputs, `"rotateOnly": [NAME...]` lists those that `open` does
	 * without. */
	const char *inputs, *state, *outputs;
	esc_provider_fn *open;
	esc_provider_fn *rotate; /* gives the new state, an object; set for rotators only */
	void *data;              /* the provider's own */
};

/* A provider and a rotator may share a name. A zeroed table is empty. */
struct esc_providers {
	const struct esc_provider *items;
	size_t count;
};
