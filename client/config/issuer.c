#include "client/config/issuer.h"

/* Relying parties compare it byte for byte, and add paths to it. */
static const char *flaw_of(struct esc_str url) {
	if (!esc_str_starts(url, "https://") && !esc_str_starts(url, "http://"))
		return "be a URL, such as https://id.example.com/oidc";
	struct esc_str rest = esc_str_from(url, esc_str_find(url, ESC_STR("://")) + strlen("://"));
	if (!rest.len || esc_is_one_of(rest.ptr[0], "/:"))
		return "name a host";
	for (size_t i = 0; i < rest.len; i++)
		if (!esc_is_alnum(rest.ptr[i]) && !esc_is_one_of(rest.ptr[i], "-._~:/[]%+"))
			return "hold only a host, a port and a path, in ASCII";
	return rest.ptr[rest.len - 1] == '/' ? "not end in a slash" : NULL;
}

void esc_issuer_read(const struct esc_node *node, const char **ret,
		     struct esc_diagnostics *diagnostics) {
	const char *flaw = flaw_of(node->kind == ESC_STRING ? node->text : ESC_STR(""));
	if (flaw)
		esc_error(diagnostics, &node->place, "issuer must %s", flaw);
	else
		*ret = esc_arena_copy(diagnostics->arena, node->text).ptr;
}
