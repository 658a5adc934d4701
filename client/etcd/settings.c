#include "client/etcd/settings.h"

#define SHAPE "etcd+https://HOST:PORT[,HOST:PORT...]/PREFIX"

void esc_etcd_settings_read(const struct esc_node *node, const char *folder,
			    struct esc_etcd_settings *ret, struct esc_diagnostics *diagnostics) {
	enum {
		CA_FILE,
		CERT_FILE,
		KEY_FILE,
		USER,
		PASSWORD_FILE,
		TIMEOUT,
		COUNT
	};
	static const char *const names[COUNT] = { "ca_file", "cert_file",     "key_file",
						  "user",    "password_file", "timeout" };
	const struct esc_node *nodes[COUNT];
	esc_section_read(node, names, COUNT, nodes, diagnostics);

	ret->peer.ca_file = esc_section_path(nodes[CA_FILE], folder, diagnostics);
	ret->peer.cert_file = esc_section_path(nodes[CERT_FILE], folder, diagnostics);
	ret->peer.key_file = esc_section_path(nodes[KEY_FILE], folder, diagnostics);
	ret->user = esc_section_text(nodes[USER], diagnostics);
	ret->password_file = esc_section_path(nodes[PASSWORD_FILE], folder, diagnostics);
	esc_section_duration(nodes[TIMEOUT], &ret->timeout, diagnostics);
	if (!nodes[CERT_FILE] != !nodes[KEY_FILE])
		esc_error(diagnostics, &node->place, "cert_file and key_file go together");
	if (!nodes[USER] != !nodes[PASSWORD_FILE])
		esc_error(diagnostics, &node->place, "user and password_file go together");
}

/* It has no colon, so that one store's keys are never among another's. */
static bool is_prefix(struct esc_str prefix) {
	return esc_str_is_word(prefix, "-._/") && prefix.ptr[0] != '/';
}

static bool has_port(struct esc_str member) {
	const char *colon = memrchr(member.ptr, ':', member.len);
	uint32_t port;
	return colon && colon != member.ptr &&
	       esc_str_to_u32(esc_str_from(member, (size_t)(colon + 1 - member.ptr)), &port);
}

int esc_etcd_address_parse(const char *text, struct esc_arena *arena, struct esc_etcd_address *ret,
			   struct esc_err *err) {
	const char *scheme =
		esc_str_starts(esc_str_of(text), "etcd+https://") ? "https://" : "http://";
	struct esc_str members, prefix;
	if (!esc_str_cut(esc_str_of(text + strlen("etcd+") + strlen(scheme)), '/', &members,
			 &prefix) ||
	    !is_prefix(prefix))
		return esc_fail(
			err, -EINVAL,
			"a store in etcd needs a prefix of letters, digits and -._/, as in " SHAPE);
	*ret = (struct esc_etcd_address){
		.prefix = esc_arena_printf(arena, "/%.*s/", (int)prefix.len, prefix.ptr).ptr
	};
	for (bool more = true; more;) {
		struct esc_str member;
		more = esc_str_cut(members, ',', &member, &members);
		if (!has_port(member))
			return esc_fail(err, -EINVAL, "%s is not HOST:PORT, as in " SHAPE,
					ESC_QUOTE(member));
		struct esc_url url;
		int rc = esc_url_parse(
			arena, NULL,
			esc_arena_printf(arena, "%s%.*s", scheme, (int)member.len, member.ptr),
			&url, err);
		if (rc != 0)
			return esc_fail(err, rc, "cannot use the etcd member %s",
					ESC_QUOTE(member));
		ESC_APPEND(arena, ret->members, ret->count, url.origin);
	}
	return arena->exhausted ? esc_fail_memory(err) : 0;
}
