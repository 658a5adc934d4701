#include "core/service/resolve.h"

#include "core/base/map.h"
#include "core/base/suggest.h"
#include "core/lang/json.h"
#include "core/lang/schema.h"

/* What lasts from one round of evaluation to the next. */
struct resolver {
	struct esc_arena *arena;
	struct esc_loader loader; /* the caller's */
	struct esc_providers providers;
	struct esc_signature **signatures; /* by provider, once compiled */
	struct esc_map edges;              /* to struct loaded */
	struct esc_map answers;            /* by the key of the call */
	struct esc_rotation *rotated;      /* those that have succeeded */
	size_t rotated_count;
};

struct loaded {
	int rc;
	struct esc_module module;
	const char *message;
};

static void resolver_done(struct resolver *resolver) {
	esc_map_done(&resolver->edges);
	esc_map_done(&resolver->answers);
}

/* Every round must see the same revisions, so the host is asked once. */
static int load_once(void *host, const struct esc_module *importer, struct esc_str name,
		     struct esc_module *ret, struct esc_err *err) {
	struct resolver *resolver = host;
	struct esc_str edge = esc_edge_key(resolver->arena, importer, name);
	struct loaded *loaded = esc_map_get(&resolver->edges, edge);
	if (!loaded) {
		loaded = ESC_NEW(resolver->arena, struct loaded, 1);
		if (!loaded || resolver->arena->exhausted ||
		    esc_map_put(&resolver->edges, edge, loaded) < 0)
			return esc_fail_exhausted(err);
		struct esc_err cause = { 0 };
		loaded->rc = resolver->loader.load(resolver->loader.host, importer, name,
						   &loaded->module, &cause);
		loaded->message = esc_arena_copy(resolver->arena, esc_str_of(cause.msg)).ptr;
	}
	if (loaded->rc < 0)
		return esc_fail(err, loaded->rc, "%s", loaded->message);
	*ret = loaded->module;
	return 0;
}

static const struct esc_provider *provider_named(const struct resolver *resolver,
						 struct esc_str name, bool rotator) {
	for (size_t i = 0; i < resolver->providers.count; i++) {
		const struct esc_provider *provider = &resolver->providers.items[i];
		if (esc_str_is(name, provider->name) && rotator == (provider->rotate != NULL))
			return provider;
	}
	return NULL;
}

static int fail_unknown(const struct resolver *resolver, struct esc_str name, bool rotator,
			struct esc_err *err) {
	if (provider_named(resolver, name, !rotator))
		return esc_fail(err, -ENOENT, "; use it with %s",
				rotator ? "fn::open" : "fn::rotate");
	struct esc_suggestion suggestion = { name };
	for (size_t i = 0; i < resolver->providers.count; i++)
		if (rotator == (resolver->providers.items[i].rotate != NULL))
			esc_suggestion_offer(&suggestion,
					     esc_str_of(resolver->providers.items[i].name));
	return esc_fail(err, -ENOENT, "%s", ESC_HINT(&suggestion));
}

static int compile_schema(struct esc_arena *arena, const char *json, const struct esc_schema **ret,
			  struct esc_err *err) {
	if (!json)
		return 0;
	const struct esc_value *value;
	int rc = esc_json_read(&(struct esc_maker){ arena }, esc_str_of(json), &value, err);
	if (rc < 0)
		return rc;
	const struct esc_text source = { ESC_STR("schema") };
	const struct esc_place place = esc_text_start(&source);
	struct esc_diagnostics diagnostics = { arena };
	*ret = esc_schema_compile(value, &place, &diagnostics);
	return arena->exhausted ? esc_fail_exhausted(err) : esc_diagnostics_fail(&diagnostics, err);
}

static int find(void *host, struct esc_str name, bool rotator, struct esc_signature *ret,
		struct esc_err *err) {
	struct resolver *resolver = host;
	const struct esc_provider *provider = provider_named(resolver, name, rotator);
	if (!provider)
		return fail_unknown(resolver, name, rotator, err);

	struct esc_signature **kept = &resolver->signatures[provider - resolver->providers.items];
	if (!*kept) {
		struct esc_arena *arena = resolver->arena;
		struct esc_signature *signature = ESC_NEW(arena, struct esc_signature, 1);
		if (!signature)
			return esc_fail_exhausted(err);
		int rc = compile_schema(arena, provider->inputs, &signature->inputs, err);
		if (rc == 0)
			rc = compile_schema(arena, provider->state, &signature->state, err);
		if (rc == 0)
			rc = compile_schema(arena, provider->outputs, &signature->outputs, err);
		if (rc < 0)
			return esc_fail(err, rc, "provider %s", ESC_QUOTE(name));
		*kept = signature;
	}
	*ret = **kept;
	return 0;
}

static struct esc_answer answer(void *host, const struct esc_call *call) {
	const struct resolver *resolver = host;
	const struct esc_answer *known = esc_map_get(&resolver->answers, call->key);
	return known ? *known : (struct esc_answer){ 0 };
}

static int run_call(struct resolver *resolver, const struct esc_call *call, struct esc_err *err) {
	struct esc_arena *arena = resolver->arena;
	bool rotating = call->operation == ESC_ROTATE;
	struct esc_answer *known = ESC_NEW(arena, struct esc_answer, 1);
	struct esc_str key = esc_arena_copy(arena, call->key);
	struct esc_rotation *rotated =
		rotating ? esc_arena_grow(arena, resolver->rotated, resolver->rotated_count,
					  sizeof(*rotated))
			 : NULL;
	if (!known || arena->exhausted || esc_map_put(&resolver->answers, key, known) < 0)
		return esc_fail_exhausted(err);

	ESC_ARENA(scratch);
	const struct esc_provider *provider =
		provider_named(resolver, call->provider, call->operation != ESC_OPEN_PROVIDER);
	const struct esc_value *value = NULL;
	struct esc_err cause = { 0 };
	int rc = (rotating ? provider->rotate : provider->open)(provider, call, &scratch, &value,
								&cause);
	if (rc == 0)
		rc = scratch.exhausted ? esc_fail_exhausted(&cause)
				       : esc_reply_check(value, &cause);
	if (rc < 0)
		known->failure =
			esc_arena_printf(arena, "%s", cause.msg[0] ? cause.msg : strerror(-rc)).ptr;
	else /* it may borrow from this round */
		known->value = esc_make_copy(&(struct esc_maker){ arena }, value);
	if (arena->exhausted)
		return esc_fail_exhausted(err);

	if (rotated && known->value) {
		resolver->rotated = rotated;
		rotated[resolver->rotated_count++] =
			(struct esc_rotation){ call->path, ESC_ROTATION_SUCCEEDED, known->value };
	}
	return 0;
}

/* The last round may have met a limit before it reached a rotator that has already run. */
static void keep_rotations(const struct resolver *resolver, const struct esc_result *result) {
	for (size_t i = 0; i < result->rotation_count; i++) {
		struct esc_rotation *rotation = &result->rotations[i];
		for (size_t j = 0; !rotation->state && j < resolver->rotated_count; j++)
			if (esc_str_eq(rotation->path, resolver->rotated[j].path))
				*rotation = resolver->rotated[j];
	}
}

/* Each round has an arena of its own, and only the last is kept. Returns 1 if another is needed. */
static int run_round(struct resolver *resolver, const struct esc_request *request,
		     struct esc_result *ret, struct esc_err *err) {
	ESC_ARENA(round);
	struct esc_result result;
	int rc = esc_evaluate(request, &round, &result, err);
	if (rc < 0)
		return rc;
	for (size_t i = 0; i < result.pending.count && rc == 0; i++)
		rc = run_call(resolver, result.pending.items[i], err);
	if (result.pending.count)
		return rc < 0 ? rc : 1;

	esc_arena_adopt(resolver->arena, &round);
	if (resolver->arena->exhausted)
		return esc_fail_exhausted(err);
	keep_rotations(resolver, &result);
	*ret = result;
	ret->diagnostics.arena = resolver->arena;
	return 0;
}

int esc_resolve(const struct esc_request *request, struct esc_providers providers,
		struct esc_arena *arena, struct esc_result *ret, struct esc_err *err) {
	ESC_AUTO(resolver_done)
	struct resolver resolver = { arena, request->loader, providers,
				     .signatures = ESC_NEW(arena, struct esc_signature *,
							   providers.count) };
	struct esc_request own = *request;
	own.broker = (struct esc_broker){ &resolver, find, answer };
	if (request->loader.load)
		own.loader = (struct esc_loader){ &resolver, load_once };

	int rc = resolver.signatures ? 1 : esc_fail_exhausted(err);
	while (rc > 0)
		rc = run_round(&resolver, &own, ret, err);
	if (rc < 0)
		*ret = (struct esc_result){ .rotations = resolver.rotated,
					    .rotation_count = resolver.rotated_count };
	return rc;
}
