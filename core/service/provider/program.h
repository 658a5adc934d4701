/* A definition with the imports and providers that it uses, to be evaluated again as provider
 * results arrive. Each import is loaded once, so every evaluation sees the same revisions. A
 * program has one user at a time until it is frozen; see `arena`. */
#pragma once

#include <sys/types.h>

#include "core/base/map.h"
#include "core/service/provider/provider.h"

struct esc_program {
	struct esc_eval_request request; /* its provider_host is not used */
	struct esc_providers providers;
	/* Holds what the program loads. Clearing this and the request's loader freezes the
	 * program, and threads may then share it. */
	struct esc_arena *arena;

	/* May be set in place of a request: the one call that gives all the values, its
	 * provider, and what is known of the values before the call. */
	struct esc_shortcut {
		const struct esc_call *call;
		const struct esc_provider *provider;
		const struct esc_value *before;
	} shortcut;

	bool lacks_provider; /* a plug-in of that name may yet be installed */
	struct esc_map edges, callees[2];
	struct esc_origins foreign_imports; /* at any depth */
};

/* `answers` maps the keys of calls to `struct esc_answer`. Otherwise it is as esc_evaluate(). */
int esc_program_run(struct esc_program *program, const struct esc_map *answers,
		    struct esc_arena *arena, struct esc_result *ret, struct esc_err *err);
/* The invocation for a pending call. It borrows from the program, the call and the arena, and
 * must not be used if the arena is exhausted. */
struct esc_invocation esc_program_invocation(const struct esc_program *program,
					     const struct esc_call *call, struct esc_arena *arena);
/* The provider of a pending call, and the name by which the definition calls it. */
const struct esc_provider *esc_program_provider(const struct esc_program *program,
						const struct esc_call *call, const char **ret_name);
/* Finds an import that the program has loaded. False if there is none. */
bool esc_program_import(const struct esc_program *program, const struct esc_module *importer,
			struct esc_str name, struct esc_arena *scratch, struct esc_module *ret);
void esc_program_done(struct esc_program *program);

/* The part of `${context}` that escfs supplies. A lifetime of 0 is the default. */
int esc_context_make(uid_t user, const char *org, int64_t lifetime, struct esc_arena *arena,
		     const struct esc_value **ret, struct esc_err *err);
