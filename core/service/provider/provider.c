#include "core/service/provider/provider.h"

#include "core/base/debug.h"
#include "core/base/limits.h"
#include "core/lang/schema/schema.h"
#include "core/lang/value/json.h"

static const struct esc_provider *listed(const struct esc_providers *providers, struct esc_str name,
					 bool rotator) {
	for (size_t i = 0; i < providers->count; i++) {
		const struct esc_provider *provider = providers->items[i];
		if (esc_str_is(name, provider->name) && rotator == (provider->rotate != NULL))
			return provider;
	}
	return NULL;
}

int esc_provider_find(const struct esc_providers *providers, struct esc_str name, bool rotator,
		      const struct esc_provider **ret, struct esc_err *err) {
	*ret = listed(providers, name, rotator);
	if (!*ret && providers->find_other)
		*ret = providers->find_other(providers->setup, name, rotator);
	if (*ret)
		return 0;
	if (listed(providers, name, !rotator))
		return esc_fail(err, -ENOENT, "; use it with %s",
				rotator ? "fn::open" : "fn::rotate");
	struct esc_suggestion suggestion = { .typed = name };
	for (size_t i = 0; i < providers->count; i++)
		if (rotator == (providers->items[i]->rotate != NULL))
			esc_suggestion_offer(&suggestion, esc_str_of(providers->items[i]->name));
	return esc_fail(err, -ENOENT, "%s", ESC_HINT(&suggestion));
}

static int compile_schema(struct esc_arena *arena, const char *json, const struct esc_schema **ret,
			  struct esc_err *err) {
	if (!json)
		return 0;
	const struct esc_value *value;
	int rc = esc_json_read(&(struct esc_value_builder){ .arena = arena }, esc_str_of(json),
			       &value, err);
	if (rc < 0)
		return rc;
	const struct esc_text source = { .name = ESC_STR("schema") };
	const struct esc_place place = esc_text_start(&source);
	struct esc_diagnostics diagnostics = { .arena = arena };
	*ret = esc_schema_compile(value, &place, &diagnostics);
	return arena->exhausted ? esc_fail_exhausted(err) : esc_diagnostics_fail(&diagnostics, err);
}

int esc_provider_signature(const struct esc_provider *provider, struct esc_arena *arena,
			   struct esc_signature *ret, struct esc_err *err) {
	*ret = (struct esc_signature){ .validate_inputs = provider->validate_inputs,
				       .output_shape = provider->output_shape };
	int rc = compile_schema(arena, provider->inputs, &ret->inputs, err);
	if (rc == 0)
		rc = compile_schema(arena, provider->state, &ret->state, err);
	if (rc == 0)
		rc = compile_schema(arena, provider->outputs, &ret->outputs, err);
	return rc < 0 ? esc_fail(err, rc, "provider %s", provider->name) : 0;
}

int esc_provider_invoke(esc_provider_fn *function, struct esc_invocation *call,
			struct esc_err *err) {
	call->deadline.at = esc_clock_monotonic() + ESC_CALL_SECONDS_MAX * ESC_SECOND;
	call->vendor_error = ESC_NEW(call->arena, struct esc_vendor_error, 1);
	int64_t start = esc_debug_start();
	int rc = call->vendor_error ? function(call, err) : esc_fail_exhausted(err);
	esc_debug_since(start, "provider %s: %s", call->name, esc_debug_outcome(rc));
	if (rc < 0)
		return err->msg[0] ? rc : esc_fail(err, rc, "%s", esc_strerror(rc));
	*call->vendor_error = (struct esc_vendor_error){ 0 };
	if (call->arena->exhausted)
		return esc_fail_exhausted(err);
	if (call->expires && call->expires <= esc_clock_wall())
		return esc_fail(err, -ETIME,
				"its result has expired already; check this machine's clock");
	return esc_provider_result_check(call->value, err);
}

const char *esc_provider_full_reason(const struct esc_invocation *call, const char *reason,
				     struct esc_arena *arena) {
	const char *text = call->vendor_error ? call->vendor_error->text.msg : "";
	return esc_arena_printf(arena, "%s%s%s", reason, text[0] ? ": " : "", text).ptr;
}
