#include "client/providers/authority.h"

/* Says which foreign environment behind the call is not listed. NULL if there is none. */
static const char *find_unlisted(const struct esc_invocation *call, struct esc_patterns listed,
				 const char *setting) {
	for (size_t i = 0; i < call->foreign.count; i++) {
		const struct esc_origin *origin = &call->foreign.items[i];
		if (origin->name.level != ESC_ENV)
			return "an unsaved definition gets it only from root or the store's owner";
		if (esc_patterns_match(listed, origin->name.text))
			continue;
		bool declares = esc_id_eq(&origin->id, &call->declarer.id);
		return esc_arena_printf(call->arena,
					"neither root nor the store's owner owns %s%s, and %s in "
					"config.yaml does not list it",
					origin->name.text,
					declares ? "" : ", which supplies an input", setting)
			.ptr;
	}
	return NULL;
}

int esc_authority_check_plugin(const struct esc_invocation *call,
			       const struct esc_plugin_rule *rule, struct esc_err *err) {
	const struct esc_name *declarer = &call->declarer.name;
	if (rule->is_limited && !esc_patterns_match(rule->environments, declarer->text))
		return esc_fail(err, -EACCES, "config.yaml does not allow this plug-in in %s",
				declarer->level == ESC_ENV ? declarer->text
							   : "an unsaved definition");
	const char *setting =
		esc_arena_printf(call->arena, "plugins.%s.environments", call->name).ptr;
	const char *unlisted = find_unlisted(call, rule->environments, setting);
	return unlisted ? esc_fail(err, -EACCES, "this plug-in is not allowed: %s", unlisted) : 0;
}

const char *esc_authority_loopback_objection(const struct esc_invocation *call) {
	const struct esc_provider_setup *setup = call->setup;
	const char *unlisted = find_unlisted(call, setup->network.loopback, "network.loopback");
	return unlisted ? esc_arena_printf(call->arena, "loopback: %s", unlisted).ptr : NULL;
}
