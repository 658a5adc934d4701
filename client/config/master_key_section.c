#include "client/config/master_key_section.h"

#include "client/config/config_file.h"
#include "core/keys/keyfile.h"

#define DEFAULT_LIFETIME (300 * ESC_SECOND)
#define LIFETIME_MAX (24 * (3600 * ESC_SECOND))

enum {
	KIND_COUNT = ESC_KEY_IN_AWS + 1,
	ADDRESS = KIND_COUNT,
	CA_FILE,
	CACHE,
	TOKEN_FILE,
	NAMESPACE,
	CREDENTIALS_FILE,
	REGION,
	PROFILE,
	COUNT
};

static const char *const names[COUNT] = {
	ESC_KIND_FILE, ESC_KIND_CREDENTIAL, ESC_KIND_VAULT, ESC_KIND_AWS,
	"address",     "ca_file",           "cache",        "token_file",
	"namespace",   "credentials_file",  "region",       "profile",
};

static bool goes_with(size_t setting, enum esc_key_kind kind) {
	if (setting < KIND_COUNT)
		return setting == kind;
	if (setting < TOKEN_FILE)
		return kind >= ESC_KEY_IN_VAULT;
	return kind == (setting < CREDENTIALS_FILE ? ESC_KEY_IN_VAULT : ESC_KEY_IN_AWS);
}

static const char *check_name(enum esc_key_kind kind, const char *name) {
	if (kind == ESC_KEY_IN_CREDENTIAL)
		return strchr(name, '/') ? "be a name, without a slash" : NULL;
	for (const char *at = name; *at; at++)
		if (!esc_is_alnum(*at) && !esc_is_one_of(*at, "-_./:@"))
			return "hold only letters, digits and - _ . / : @";
	if (strlen(name) > ESC_KEY_ID_MAX)
		return "be shorter";
	const char *slash = strrchr(name, '/');
	if (kind == ESC_KEY_IN_VAULT &&
	    (!slash || !slash[1] || name[0] == '/' || strstr(name, "..")))
		return "be MOUNT/KEY, such as transit/escfs";
	return NULL;
}

static const char *read_address(const struct esc_node *node, struct esc_diagnostics *diagnostics) {
	const char *address = esc_section_text(node, diagnostics);
	if (!address)
		return NULL;
	struct esc_str text = esc_str_of(address);
	if ((!esc_url_has_scheme(text) && !esc_str_starts(text, "unix:///")) ||
	    strpbrk(address, "@?#{"))
		esc_error(diagnostics, &node->place,
			  "address must start with http://, https:// or unix:///, and have no user "
			  "or query");
	return address;
}

static int64_t read_lifetime(const struct esc_node *node, struct esc_diagnostics *diagnostics) {
	int64_t lifetime = DEFAULT_LIFETIME;
	if (node && (node->kind != ESC_STRING || !esc_duration_parse(node->text, &lifetime) ||
		     lifetime < ESC_SECOND || lifetime > LIFETIME_MAX))
		esc_error(diagnostics, &node->place, "cache must be a duration from 1s to 24h");
	return lifetime;
}

static struct esc_key_entry read_entry(const struct esc_node *node, const char *folder,
				       struct esc_diagnostics *diagnostics) {
	const struct esc_node *nodes[COUNT];
	esc_section_read(node, names, COUNT, nodes, diagnostics);
	enum esc_key_kind kind = ESC_KEY_IN_FILE;
	while (kind < ESC_KEY_IN_AWS && !nodes[kind])
		kind++;
	if (!nodes[kind]) {
		if (!esc_diagnostics_have_errors(diagnostics))
			esc_error(diagnostics, &node->place,
				  "a master key needs one of file, credential, vault and aws_kms");
		return (struct esc_key_entry){ 0 };
	}
	for (size_t i = 0; i < COUNT; i++)
		if (nodes[i] && !goes_with(i, kind))
			esc_error(diagnostics, &nodes[i]->key->place, "%s does not go with %s%s",
				  names[i], names[kind],
				  i < KIND_COUNT ? "; make a list of the two keys" : "");
	if (kind == ESC_KEY_IN_FILE)
		return (struct esc_key_entry){
			kind, { .name = esc_section_path(nodes[kind], folder, diagnostics) }
		};

	const char *name = esc_section_text(nodes[kind], diagnostics);
	const char *rule = name ? check_name(kind, name) : NULL;
	if (rule)
		esc_error(diagnostics, &nodes[kind]->place, "%s must %s", names[kind], rule);
	const struct esc_kms_key key = {
		.name = name,
		.lifetime = read_lifetime(nodes[CACHE], diagnostics),
		.address = read_address(nodes[ADDRESS], diagnostics),
		.ca_file = esc_section_path(nodes[CA_FILE], folder, diagnostics),
		.secret_file = esc_section_path(
			nodes[kind == ESC_KEY_IN_AWS ? CREDENTIALS_FILE : TOKEN_FILE], folder,
			diagnostics),
		.namespace = esc_section_text(nodes[NAMESPACE], diagnostics),
		.region = esc_section_text(nodes[REGION], diagnostics),
		.profile = esc_section_text(nodes[PROFILE], diagnostics),
	};
	return (struct esc_key_entry){ kind, key };
}

struct esc_master_settings *esc_key_section_read(const struct esc_node *node, const char *folder,
						 struct esc_diagnostics *diagnostics) {
	struct esc_arena *arena = diagnostics->arena;
	struct esc_master_settings *section = ESC_NEW(arena, struct esc_master_settings, 1);
	if (!section || node->kind == ESC_NULL)
		return NULL;
	bool is_list = node->kind == ESC_ARRAY;
	for (const struct esc_node *it = is_list ? node->first : node; it;
	     it = is_list ? it->next : NULL) {
		struct esc_key_entry entry = read_entry(it, folder, diagnostics);
		ESC_APPEND(arena, section->entries, section->count, entry);
	}
	return section->count ? section : NULL;
}

struct loading {
	const char *folder;
	const struct esc_master_settings **section;
};

static void find_section(void *context, const struct esc_node *mapping,
			 struct esc_diagnostics *diagnostics) {
	const struct loading *loading = context;
	for (const struct esc_node *it = mapping->first; it; it = it->next)
		if (esc_str_is(it->key->text, "master_key"))
			*loading->section = esc_key_section_read(it, loading->folder, diagnostics);
}

int esc_key_section_load(const char *folder, struct esc_arena *arena,
			 const struct esc_master_settings **ret, struct esc_err *err) {
	*ret = NULL;
	return esc_config_parse(folder, arena, find_section, &(struct loading){ folder, ret }, err);
}
