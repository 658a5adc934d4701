#include "core/service/upstream/calls.h"

#include "core/base/map.h"
#include "core/base/user.h"
#include "core/lang/expr.h"
#include "core/service/guard.h"

/* Pulumi Cloud reads stacks with the rights of whoever opens the environment. */
#define STACKS_PROVIDER "pulumi-stacks"

/* The providers that run no program on the service's host, and take no address that could be its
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

static int add_providers(struct esc_map *set, const struct esc_expr *expr) {
	if (!expr || expr->kind == ESC_EXPR_LITERAL || expr->kind == ESC_EXPR_REFERENCE)
		return 0;
	bool is_provider = expr->kind == ESC_EXPR_CALL &&
			   (expr->function == ESC_FN_OPEN || expr->function == ESC_FN_ROTATE);
	int rc = is_provider ? esc_map_put(set, expr->callee->name, (void *)expr->callee) : 0;
	for (size_t i = 0; rc == 0 && i < expr->count; i++)
		rc = add_providers(set, &expr->operands[i]);
	return rc;
}

int esc_upstream_permit_calls(struct esc_service *service, const struct esc_caller *caller,
			      const struct esc_record *record, struct esc_str stored,
			      const struct esc_document *document, struct esc_err *err) {
	if (esc_guard_owns_store(service, caller))
		return 0;
	ESC_ARENA(arena);
	ESC_AUTO(esc_map_done) struct esc_map before = { 0 };
	ESC_AUTO(esc_map_done) struct esc_map after = { 0 };
	if (add_providers(&after, document->values) < 0)
		return esc_fail_memory(err);
	if (!after.count)
		return 0;
	const struct esc_document *previous =
		esc_document_parse(&arena, document->source.name, stored);
	if (!previous || add_providers(&before, previous->values) < 0)
		return esc_fail_exhausted(err);
	/* An escfs, which has a feed, keeps plug-ins and its loopback from environments of ordinary
	 * users. But it takes one that a user of this host owns for the token's own. */
	const struct esc_caller owner = { record->policy.uid, (gid_t)-1 };
	bool is_confining = !service->source->trust && !esc_guard_owns_store(service, &owner);
	size_t cursor = 0;
	for (const struct esc_callee *callee; (callee = esc_map_next(&after, &cursor));)
		if (!esc_map_get(&before, callee->name) &&
		    (esc_str_is(callee->name, STACKS_PROVIDER) ||
		     (is_confining && !is_confined(callee->name))))
			return esc_fail(
				err, -EPERM,
				"the provider %s would act with the mount's token; only the user "
				"who mounted the service may add it here, or %s may with a token "
				"of their own",
				ESC_QUOTE(callee->name), esc_user_phrase(caller->uid).text);
	return 0;
}
