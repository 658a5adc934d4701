/* The evaluator. It does no I/O and calls no provider: it asks its host for the answers known so
 * far, and returns the calls that are still pending, which core/service/provider runs.
 *
 * A result borrows from the arena, the documents and the context. There is no global state, so
 * threads may evaluate at once, each with its own arena. */
#pragma once

#include "core/lang/parse/document.h"
#include "core/lang/parse/envelope.h"
#include "core/lang/value/unknown.h"

/* The name of a root that has not been saved. */
#define ESC_UNSAVED_NAME "<yaml>"

enum esc_mode {
	ESC_MODE_OPEN,
	ESC_MODE_CHECK,
	ESC_MODE_ROTATE,
};

/* An environment, as the host supplies it. What it points to must outlive the result. */
struct esc_module {
	struct esc_str name; /* the host names the root; an import gets the name it is spelled by */
	const struct esc_document *document;
	const struct esc_cipher *cipher; /* NULL if there is no key */
	void *identity;                  /* opaque, for the host */
	bool is_private; /* the reader may not see its text, so diagnostics omit it */
	const struct esc_origin *origin; /* opaque, for the host */
	/* The root's owner does not control it. What it defines is marked with ESC_FOREIGN. */
	bool is_foreign;
};

/* Optional callbacks of a provider. The inputs fit their schema, but any part may still be
 * unknown. */

/* Checks what a schema cannot. Returns a fixed error message, or NULL. */
typedef const char *esc_validate_inputs_fn(const struct esc_value *inputs);
/* Predicts the keys of the output. Returns an object with exactly those keys, or NULL. */
typedef const struct esc_value *esc_output_shape_fn(const struct esc_value *inputs,
						    struct esc_arena *arena);

/* A NULL schema accepts everything. `rotateOnly: [NAME...]`, beside the `properties` of any object
 * in a rotator's inputs, marks those that only rotation needs. */
struct esc_signature {
	const struct esc_schema *inputs, *state, *outputs;
	esc_validate_inputs_fn *validate_inputs; /* may be NULL */
	esc_output_shape_fn *output_shape;       /* may be NULL */
};

enum esc_call_kind {
	ESC_OPEN_PROVIDER,
	ESC_OPEN_ROTATOR,
	ESC_ROTATE,
};

struct esc_call {
	/* The cache key, which holds secrets. It is equal for two calls exactly if one answer
	 * serves both. It covers the declaring environment, provider, operation, inputs and state,
	 * and for ESC_ROTATE the path. */
	struct esc_str key;
	enum esc_call_kind operation;
	struct esc_str provider;
	const struct esc_module *module; /* the environment that declares it */
	const struct esc_place *place;
	struct esc_str path;            /* of the site, for ESC_ROTATE; otherwise empty */
	const struct esc_value *inputs; /* an object; only skipped rotate-only inputs are unknown */
	const struct esc_value *state;  /* an object or null */
	const struct esc_value *context; /* what `${context}` is there */
	size_t index;                    /* among the result's pending calls, if it is one */
};

/* With neither field set, the call is pending. A value must have passed
 * esc_provider_result_check(). */
struct esc_answer {
	const struct esc_value *value; /* the result or new state */
	const char *failure;           /* why there is none; never holds a value */
};

/* Refuses a provider's result that is past the limits, or not wholly known. Returns 0 or -EINVAL.
 */
int esc_provider_result_check(const struct esc_value *reply, struct esc_err *err);

struct esc_loader {
	void *host;
	/* Loads an import. It is called once for each pair of importer and name, and again only if
	 * it failed. -ENOENT, -EACCES and -EINVAL become a diagnostic with the message in `err`.
	 * Any other failure ends the evaluation. */
	int (*load)(void *host, const struct esc_module *importer, struct esc_str name,
		    struct esc_module *ret, struct esc_err *err);
};

/* A map key for a pair of importer and name. */
struct esc_str esc_edge_key(struct esc_arena *arena, const struct esc_module *importer,
			    struct esc_str name);

struct esc_provider_host {
	void *host;
	/* -ENOENT if there is no such provider or rotator, with any hint (such as `; did you
	 * mean...`) in `err`. Any other failure ends the evaluation. */
	int (*find)(void *host, struct esc_str name, bool rotator, struct esc_signature *ret,
		    struct esc_err *err);
	struct esc_answer (*answer)(void *host, const struct esc_call *call);
};

struct esc_eval_request {
	enum esc_mode mode;
	bool check_shows_secrets; /* check mode decrypts too, where a module has a key */
	/* Rotate only the calls at these property paths. With none, rotate all of the root's. */
	const struct esc_str *rotate_paths;
	size_t rotate_path_count;
	struct esc_module root;
	const struct esc_value *context;        /* an object to add to `${context}`, or NULL */
	struct esc_loader loader;               /* if zeroed, there are no other environments */
	struct esc_provider_host provider_host; /* if zeroed, there are no providers */
};

struct esc_result {
	const struct esc_value *value;      /* an object; serve none of it if there are errors */
	struct esc_diagnostics diagnostics; /* of every environment loaded */
	struct esc_calls pending;           /* distinct, and independent of one another */
	struct esc_rotation *rotations;     /* the chosen ones, in rotate mode */
	size_t rotation_count;
	bool reads_context; /* the value may depend on the request's `${context}` */
};

/* Errors in definitions are diagnostics, and still return 0. Fails with -ENOMEM past the limit on
 * memory, with -EINVAL if a rotate path names no rotator or one whose state could not be saved, or
 * with a callback's error. The result borrows from the arena, the documents and the context. */
int esc_evaluate(const struct esc_eval_request *request, struct esc_arena *arena,
		 struct esc_result *ret, struct esc_err *err);

/* An object as bytes that read back exactly, with its secrets sealed and still marked. JSON would
 * keep neither the exact bytes nor the marks. */
int esc_value_pack(struct esc_arena *arena, const struct esc_cipher *cipher,
		   const struct esc_value *object, struct esc_str *ret, struct esc_err *err);
int esc_value_unpack(struct esc_arena *arena, const struct esc_cipher *cipher, struct esc_str bytes,
		     const struct esc_value **ret, struct esc_err *err);
