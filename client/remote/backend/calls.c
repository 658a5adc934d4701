/* Limits who may save calls of providers, since the server runs them with the authority of the
 * mount's token, whoever saved them here. */
#include "client/remote/backend/remote.h"
#include "core/lang/parse/expr_compare.h"
#include "core/model/user.h"

/* Pulumi Cloud reads stacks with the rights of whoever opens the environment. */
#define STACKS_PROVIDER "pulumi-stacks"

/* The providers that run no program on the server's host, and take no address that could be its
 * loopback. */
static bool is_confined(struct esc_str provider) {
	static const char *const names[] = {
		"aws-iam",       "aws-login", "aws-parameter-store", "aws-secrets", "azure-login",
		"azure-secrets", "gcp-login", "gcp-secrets",         "oidc",        "passphrase",
		"password",
	};
	for (size_t i = 0; i < ESC_COUNT(names); i++)
		if (esc_str_is(provider, names[i]))
			return true;
	return false;
}

struct calls {
	const struct esc_expr **items;
	size_t count;
};

static void add_calls(struct calls *calls, const struct esc_expr *expr, struct esc_arena *arena) {
	if (!expr || !esc_expr_has_operands(expr))
		return;
	if (expr->kind == ESC_EXPR_CALL &&
	    (expr->function == ESC_FN_OPEN || expr->function == ESC_FN_ROTATE))
		ESC_APPEND(arena, calls->items, calls->count, expr);
	for (size_t i = 0; i < expr->count; i++)
		add_calls(calls, &expr->operands[i], arena);
}

static bool holds_reference(const struct esc_expr *expr) {
	bool holds = expr->kind == ESC_EXPR_REFERENCE;
	for (size_t i = 0; !holds && i < esc_expr_input_count(expr); i++)
		holds = holds_reference(&expr->operands[i]);
	return holds;
}

/* Takes the stored call that equals this one out of the list, so that it stands for no second. An
 * import can add keys to an object that a call refers to, or override them with fn::final. */
static bool take_unchanged(const struct esc_comparison *it, struct calls *stored,
			   const struct esc_expr *call) {
	if (holds_reference(call) && !esc_has_same_imports(it))
		return false;
	for (size_t i = 0; i < stored->count; i++)
		if (esc_has_same_inputs(it, stored->items[i], call)) {
			stored->items[i] = stored->items[0];
			*stored = (struct calls){ stored->items + 1, stored->count - 1 };
			return true;
		}
	return false;
}

int esc_remote_permit_calls(struct esc_service *service, const struct esc_caller *caller,
			    const struct esc_record *record, struct esc_str stored,
			    const struct esc_document *document, struct esc_err *err) {
	if (esc_authz_owns_store(service, caller))
		return 0;
	ESC_ARENA(arena);
	struct calls before = { 0 }, after = { 0 };
	add_calls(&after, document->values, &arena);
	if (!after.count && !arena.exhausted)
		return 0;
	const struct esc_comparison it = { .arena = &arena,
					   .earlier = esc_document_parse(
						   &arena, document->source.name, stored),
					   .latest = document };
	if (it.earlier)
		add_calls(&before, it.earlier->values, &arena);
	if (!it.earlier || arena.exhausted)
		return esc_fail_exhausted(err);
	/* An escfs server restricts plug-ins and loopback by owner, but sees every environment
	 * saved here as the token's. */
	const struct esc_caller owner = { .uid = record->policy.uid, .gid = (gid_t)-1 };
	bool is_confining =
		esc_remote_of(service)->conn->is_escfs && !esc_authz_owns_store(service, &owner);
	for (size_t i = 0; i < after.count; i++) {
		struct esc_str name = after.items[i]->callee->name;
		bool is_restricted =
			esc_str_is(name, STACKS_PROVIDER) || (is_confining && !is_confined(name));
		if (is_restricted && !take_unchanged(&it, &before, after.items[i]))
			return esc_fail(
				err, -EPERM,
				"the provider %s would act with the mount's token; only the user "
				"who mounted the service may add a call of it here or change its "
				"inputs, or %s may with a token of their own",
				ESC_QUOTE(name), esc_user_phrase(caller->uid).text);
	}
	return 0;
}
