/* The interface that a provider (fn::open) or a rotator (fn::rotate) implements. A provider is
 * constant data. Its functions run on any thread, several at once, and allocate in the call's
 * arena. A "vendor" is the outside service that a provider calls. */
#pragma once

#include "core/base/clock.h"
#include "core/lang/eval/eval.h"
#include "core/model/record.h"

/* The environment that a definition came from. Zeroed for a definition that is not saved. */
struct esc_origin {
	struct esc_name name;
	struct esc_id id;
	int64_t flushed;
	uid_t owner;
	bool is_foreign; /* its owner is neither root nor the store's owner */
};

struct esc_origins {
	struct esc_origin *items;
	size_t count;
};

/* What a vendor or a plug-in said when a call failed. */
struct esc_vendor_error {
	/* The text may echo a secret input in any encoding, so it is kept out of the call's
	 * message. Only a caller with `rwx` on the declaring environment sees it, and it is
	 * never logged. */
	struct esc_err text;
	bool refuses_login; /* the credentials among the inputs were turned down */
};

enum esc_reuse {
	ESC_REUSE_DEFAULT,   /* half the life of what expires, and `ttl` for anything else */
	ESC_REUSE_UP_TO_TTL, /* it expires, but it also holds secrets that may change */
	ESC_REUSE_NEVER,
};

/* One call of a provider. All of it lasts until the call returns. */
struct esc_invocation {
	const struct esc_provider *provider;
	const char *name;                       /* as the definition has it */
	const struct esc_value *inputs, *state; /* they fit their schemas; the state may be null */
	struct esc_origin declarer;
	struct esc_origins foreign; /* those that declare the call or can choose its inputs */

	/* These three are set only for a provider that `takes_context`. */
	const struct esc_value *context;
	struct esc_origin root; /* the environment being opened */
	bool is_shared;         /* the result is for every reader of a mount */

	struct esc_service *service; /* NULL where there is no store */
	struct esc_journal *journal; /* of a rotation; see rotation/journal.h */
	const void *setup;           /* of the table that the provider is in */
	struct esc_deadline deadline;
	bool has_fallback;             /* an outage would be covered by the last result */
	const atomic_bool *has_failed; /* another entry has failed; may be NULL */
	struct esc_arena *arena;

	/* The results. The value lives in the arena, and may borrow from the rest. */
	const struct esc_value *value;
	int64_t expires; /* since 1970; 0 if it never does */
	enum esc_reuse reuse;
	struct esc_vendor_error *vendor_error; /* set by esc_provider_invoke(); NULL without it */
};

/* Returns 0 or -errno, with a reason that holds no credential, no value and no vendor's text. The
 * caller adds the provider's name and its place in the definition. */
typedef int esc_provider_fn(struct esc_invocation *call, struct esc_err *err);

struct esc_provider {
	const char *name;
	/* JSON Schemas, as JSON text; NULL accepts everything. Beside the `properties` of any
	 * object in a rotator's inputs, `"rotateOnly": [NAME...]` lists those that `open` does
	 * without. */
	const char *inputs, *state, *outputs;
	esc_provider_fn *open;   /* NULL for a rotator that opens as its state */
	esc_provider_fn *rotate; /* gives the new state, an object; set for rotators only */
	void *data;              /* the provider's own */
	/* These may be NULL. */
	esc_validate_inputs_fn *validate_inputs;
	esc_output_shape_fn *output_shape;
	/* The result depends on who opens which environment, so importers do not share it. */
	bool takes_context;
};

/* A provider and a rotator may share a name. A zeroed table is empty. */
struct esc_providers {
	const struct esc_provider *const *items;
	size_t count;
	/* Finds a name that is not among the items, such as a plug-in, or returns NULL. May be
	 * NULL. */
	const struct esc_provider *(*find_other)(const void *setup, struct esc_str name,
						 bool rotator);
	const void *setup;
};

/* -ENOENT, with only a hint such as `; did you mean...` in `err`. */
int esc_provider_find(const struct esc_providers *providers, struct esc_str name, bool rotator,
		      const struct esc_provider **ret, struct esc_err *err);
int esc_provider_signature(const struct esc_provider *provider, struct esc_arena *arena,
			   struct esc_signature *ret, struct esc_err *err);
/* Calls one of a provider's functions, or a wrapper of it, and checks its result. */
int esc_provider_invoke(esc_provider_fn *function, struct esc_invocation *call,
			struct esc_err *err);
/* The reason for a failed call with the vendor's text after it, for a caller who may see that. */
const char *esc_provider_full_reason(const struct esc_invocation *call, const char *reason,
				     struct esc_arena *arena);
