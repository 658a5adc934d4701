#include "client/config/settings.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/config/config_file.h"
#include "client/config/master_key_section.h"
#include "client/etcd/etcd.h"
#include "core/base/debug.h"

struct place {
	const char *what, *variable;
	const char *for_root;
	const char *xdg_variable, *xdg_default;
};

static const struct place config_place = { .what = "configuration",
					   .variable = ESC_CONFIG_VARIABLE,
					   .for_root = "/etc/escfs",
					   .xdg_variable = "XDG_CONFIG_HOME",
					   .xdg_default = ".config" };
static const struct place store_place = { .what = "store",
					  .variable = ESC_STORE_VARIABLE,
					  .for_root = "/var/lib/escfs",
					  .xdg_variable = "XDG_DATA_HOME",
					  .xdg_default = ".local/share" };

static const struct place state_place = { .what = "state of mounts",
					  .variable = ESC_CONFIG_VARIABLE,
					  .for_root = "/var/lib/escfs-remote",
					  .xdg_variable = "XDG_STATE_HOME",
					  .xdg_default = ".local/state" };

static const char *join(struct esc_arena *arena, const char *directory, const char *path) {
	return path[0] == '/' ? path : esc_arena_printf(arena, "%s/%s", directory, path).ptr;
}

static int make_absolute(struct esc_arena *arena, const char **path, struct esc_err *err) {
	if (**path == '/')
		return 0;
	char *here = get_current_dir_name();
	if (!here)
		return esc_fail_errno(err, "cannot find the working directory");
	*path = join(arena, here, *path);
	free(here);
	return 0;
}

/* Completes a path that may be relative, or NULL for the default. */
static int locate(const struct place *place, struct esc_arena *arena, const char **path,
		  struct esc_err *err) {
	const char *base = esc_variable(place->xdg_variable), *home = esc_variable("HOME");
	if (*path)
		return make_absolute(arena, path, err);
	if (geteuid() == 0)
		*path = place->for_root;
	else if (base && base[0] == '/')
		*path = join(arena, base, "escfs");
	else if (home)
		*path = esc_arena_printf(arena, "%s/%s/escfs", home, place->xdg_default).ptr;
	else
		return esc_fail(err, -EINVAL, "cannot tell where the %s is: set %s or HOME",
				place->what, place->variable);
	return make_absolute(arena, path, err);
}

static void read_store(const struct esc_node *node, struct esc_settings *settings,
		       struct esc_diagnostics *diagnostics) {
	if (node->kind != ESC_STRING || !node->text.len ||
	    memchr(node->text.ptr, '\0', node->text.len))
		esc_error(diagnostics, &node->place,
			  "store must be the path of a directory, or an address");
	else
		settings->store = esc_arena_copy(diagnostics->arena, node->text).ptr;
}

static void read_retention(const struct esc_node *node, struct esc_settings *settings,
			   struct esc_diagnostics *diagnostics) {
	if (settings->audit_retention) /* set under its other spelling */
		esc_error(diagnostics, &node->key->place, "audit_retention is set twice");
	else if (node->kind != ESC_STRING ||
		 !esc_duration_parse(node->text, &settings->audit_retention) ||
		 !settings->audit_retention)
		esc_error(diagnostics, &node->place,
			  "audit_retention must be a duration above zero, such as 90d; leave it "
			  "out to keep the log for ever");
}

static void read_network(const struct esc_node *node, struct esc_settings *settings,
			 struct esc_diagnostics *diagnostics) {
	esc_network_read(node, &settings->providers->network, diagnostics);
}

static void read_endpoints(const struct esc_node *node, struct esc_settings *settings,
			   struct esc_diagnostics *diagnostics) {
	esc_vendor_endpoints_read(node, &settings->providers->endpoints, diagnostics);
}

static void read_plugins(const struct esc_node *node, struct esc_settings *settings,
			 struct esc_diagnostics *diagnostics) {
	esc_plugins_read(node, &settings->providers->plugins, diagnostics);
}

/* Returns the rule that the URL breaks, or NULL. Relying parties compare an issuer byte for byte,
 * and add paths to it. */
static const char *check_issuer(struct esc_str url) {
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

static void read_issuer(const struct esc_node *node, struct esc_settings *settings,
			struct esc_diagnostics *diagnostics) {
	const char *rule = check_issuer(node->kind == ESC_STRING ? node->text : ESC_STR(""));
	if (rule)
		esc_error(diagnostics, &node->place, "issuer must %s", rule);
	else
		settings->issuer = esc_arena_copy(diagnostics->arena, node->text).ptr;
}

static void read_etcd(const struct esc_node *node, struct esc_settings *settings,
		      struct esc_diagnostics *diagnostics) {
	settings->etcd = ESC_NEW(diagnostics->arena, struct esc_etcd_settings, 1);
	if (settings->etcd)
		esc_etcd_settings_read(node, settings->providers->network.config_folder,
				       settings->etcd, diagnostics);
}

static void read_master_key(const struct esc_node *node, struct esc_settings *settings,
			    struct esc_diagnostics *diagnostics) {
	settings->master =
		esc_key_section_read(node, settings->providers->network.config_folder, diagnostics);
}

static const struct setting {
	const char *name;
	void (*read)(const struct esc_node *node, struct esc_settings *settings,
		     struct esc_diagnostics *diagnostics);
} known[] = {
	{ "store", read_store },
	{ "audit_retention", read_retention },
	{ "audit-retention", read_retention },
	{ "network", read_network },
	{ "endpoints", read_endpoints },
	{ "plugins", read_plugins },
	{ "issuer", read_issuer },
	{ "etcd", read_etcd },
	{ "master_key", read_master_key },
};

/* A misspelt setting is an error: ignoring it would quietly make a second store. */
static void read_mapping(void *settings, const struct esc_node *root,
			 struct esc_diagnostics *diagnostics) {
	const char *names[ESC_COUNT(known)];
	const struct esc_node *nodes[ESC_COUNT(known)];
	for (size_t i = 0; i < ESC_COUNT(known); i++)
		names[i] = known[i].name;
	esc_section_read(root, names, ESC_COUNT(known), nodes, diagnostics);
	for (size_t i = 0; i < ESC_COUNT(known); i++)
		if (nodes[i])
			known[i].read(nodes[i], settings, diagnostics);
}

static bool is_address(const char *store) {
	return strstr(store, "://") || esc_str_starts(esc_str_of(store), "unix:");
}

/* `config` is the folder, or NULL if there is none. */
static int read_folder(struct esc_arena *arena, const char *config, struct esc_settings *ret,
		       struct esc_err *err) {
	*ret = (struct esc_settings){ .providers = ESC_NEW(arena, struct esc_provider_setup, 1) };
	if (!ret->providers)
		return esc_fail_memory(err);
	ret->providers->network.config_folder = config;
	ret->providers->plugins.folder = config ? join(arena, config, "providers") : NULL;
	return config ? esc_config_parse(config, arena, read_mapping, ret, err) : 0;
}

int esc_settings_load_providers(struct esc_arena *arena, struct esc_settings *ret,
				struct esc_err *err) {
	const char *config = esc_variable(config_place.variable);
	bool found = locate(&config_place, arena, &config, &(struct esc_err){ 0 }) == 0;
	int rc = read_folder(arena, found ? config : NULL, ret, err);
	ret->store = NULL;
	return rc;
}

static int parse_address(struct esc_settings *settings, const char *store, struct esc_arena *arena,
			 struct esc_err *err) {
	struct esc_str text = esc_str_of(store);
	settings->store = store;
	settings->kind = ESC_STORE_SERVICE;
	if (!is_address(store)) {
		settings->kind = ESC_STORE_DIRECTORY;
		return make_absolute(arena, &settings->store, err);
	}
	if (esc_str_starts(text, "unix:")) {
		const char *path = store + strlen("unix:");
		int rc = *path ? make_absolute(arena, &path, err)
			       : esc_fail(err, -EINVAL, "unix: needs the path of a socket");
		settings->store = esc_arena_printf(arena, "unix:%s", path).ptr;
		return rc;
	}
	/* These messages do not quote the address, since it may hold a password. */
	if (strpbrk(store, "@?#"))
		return esc_fail(err, -EINVAL,
				"the address of a store takes no user, password or query; use "
				"`escfs login`, or the etcd section of config.yaml");
	while (text.ptr[text.len - 1] == '/')
		text.len--;
	settings->store = esc_arena_copy(arena, text).ptr;
	if (esc_str_starts(text, "etcd+http://") || esc_str_starts(text, "etcd+https://"))
		settings->kind = ESC_STORE_ETCD;
	else if (!esc_str_starts(text, "http://") && !esc_str_starts(text, "https://"))
		return esc_fail(err, -EINVAL,
				"the store must be a directory, https://HOST, unix:PATH or "
				"etcd+https://HOST:PORT/PREFIX");
	return 0;
}

int esc_settings_choose_store(struct esc_settings *settings, const char *store,
			      struct esc_arena *arena, struct esc_err *err) {
	static const struct esc_store_traits traits[] = {
		[ESC_STORE_DIRECTORY] = { .has_repo = true, .needs_scheduler = true },
		[ESC_STORE_ETCD] = { .has_repo = true, .needs_scheduler = true },
		[ESC_STORE_SERVICE] = { .has_own_logins = true, .has_local_state = true },
	};
	int rc = parse_address(settings, store, arena, err);
	settings->traits = traits[settings->kind];
	return rc;
}

static int find_default_store(struct esc_arena *arena, const char **ret, struct esc_err *err) {
	struct stat status;
	if (geteuid() == 0 || stat(ESC_SYSTEM_SOCKET, &status) < 0 || !S_ISSOCK(status.st_mode))
		return locate(&store_place, arena, ret, err);
	*ret = "unix:" ESC_SYSTEM_SOCKET;
	return 0;
}

/* A configuration other than the user's default one keeps its state in its own folder. */
static const char *find_state(struct esc_arena *arena, const char *config) {
	const char *usual = NULL, *state = NULL;
	struct esc_err ignored = { 0 };
	return locate(&config_place, arena, &usual, &ignored) == 0 && strcmp(usual, config) == 0 &&
			       locate(&state_place, arena, &state, &ignored) == 0
		       ? state
		       : join(arena, config, "state");
}

int esc_settings_load(const char *store, struct esc_arena *arena, struct esc_settings *ret,
		      struct esc_err *err) {
	const char *config = esc_variable(config_place.variable);
	int rc = locate(&config_place, arena, &config, err);
	if (rc == 0)
		rc = read_folder(arena, config, ret, err);
	if (rc != 0)
		return rc;
	ret->folder = config;
	ret->master_key = join(arena, config, "master.key");
	ret->state = find_state(arena, config);

	if (!store)
		store = esc_variable(store_place.variable);
	if (!store && ret->store)
		store = is_address(ret->store) ? ret->store : join(arena, config, ret->store);
	rc = store ? 0 : find_default_store(arena, &store, err);
	if (rc == 0)
		rc = esc_settings_choose_store(ret, store, arena, err);
	if (rc == 0)
		esc_debug("store %s", ESC_QUOTE_TEXT(ret->store));
	return rc == 0 && arena->exhausted ? esc_fail_memory(err) : rc;
}
