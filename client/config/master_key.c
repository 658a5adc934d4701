#include "client/config/master_key.h"

#include <stdio.h>
#include <sys/stat.h>

#include "client/config/master_key_section.h"
#include "client/os/report.h"
#include "core/keys/keyfile.h"
#include "core/repo/repo.h"

static const struct esc_master_key *add_credential(struct esc_master_keyring *keyring,
						   const char *name) {
	const char *directory = esc_variable("CREDENTIALS_DIRECTORY");
	if (directory)
		return esc_keyfile_add(
			keyring, esc_arena_printf(&keyring->arena, "%s/%s", directory, name).ptr,
			(struct esc_master_key){ .kind = ESC_KIND_CREDENTIAL });
	if (!keyring->load_error.msg[0])
		esc_err_prefix(&keyring->load_error,
			       "the credential %s is missing, since CREDENTIALS_DIRECTORY is not "
			       "set; run escfs in a unit that loads it",
			       ESC_QUOTE_TEXT(name));
	return NULL;
}

static const struct esc_master_key *add(struct esc_master_keyring *keyring,
					const struct esc_key_entry *entry,
					const struct esc_settings *settings, bool with_siblings) {
	switch (entry->kind) {
	case ESC_KEY_IN_CREDENTIAL:
		return add_credential(keyring, entry->key.name);
	case ESC_KEY_IN_VAULT:
		return esc_kms_add_vault(keyring, &entry->key, settings->providers);
	case ESC_KEY_IN_AWS:
		return esc_kms_add_aws(keyring, &entry->key, settings->providers);
	default:
		return esc_keyfile_add_configured(keyring, entry->key.name, with_siblings);
	}
}

const char *esc_master_file(const struct esc_settings *settings) {
	const struct esc_master_settings *section = settings->master;
	for (size_t i = 0; section && i < section->count; i++)
		if (section->entries[i].kind == ESC_KEY_IN_FILE)
			return section->entries[i].key.name;
	return settings->master_key;
}

/* master.key is always loaded too, so that naming the next key locks no store out. */
static int load(const void *context, bool is_first, struct esc_master_keyring *keyring,
		struct esc_err *err) {
	const struct esc_settings *settings = context;
	const struct esc_master_settings *section = settings->master;
	int rc = is_first ? 0
			  : esc_key_section_load(settings->folder, &keyring->arena, &section, err);
	if (rc < 0)
		return rc;
	bool has_default = false;
	for (size_t i = 0; section && i < section->count; i++) {
		const struct esc_key_entry *entry = &section->entries[i];
		const struct esc_master_key *master_key = add(keyring, entry, settings, !is_first);
		keyring->first = i ? keyring->first : master_key;
		has_default |= strcmp(entry->key.name, settings->master_key) == 0;
	}
	if (has_default)
		return 0;
	const struct esc_master_key *usual =
		esc_keyfile_add_configured(keyring, settings->master_key, !is_first);
	keyring->first = section ? keyring->first : usual;
	return 0;
}

static bool starts_with_file(const struct esc_settings *settings) {
	return !settings->master || settings->master->entries[0].kind == ESC_KEY_IN_FILE;
}

static bool has_only_services(const struct esc_master_settings *section) {
	for (size_t i = 0; section && i < section->count; i++)
		if (section->entries[i].kind < ESC_KEY_IN_VAULT)
			return false;
	return section;
}

int esc_master_open(const struct esc_settings *settings, struct esc_store *store, bool is_new,
		    struct esc_master **ret, struct esc_err *err) {
	int rc = 0;
	if (is_new && starts_with_file(settings))
		rc = esc_keyfile_make(esc_master_file(settings), err);
	if (!is_new && has_only_services(settings->master)) {
		rc = esc_repo_uses_service(store, err);
		settings->master->is_unused = rc == 0;
	}
	return rc < 0 ? rc : esc_master_new(load, settings, ret, err);
}

void esc_master_advise(const struct esc_settings *settings, bool store_was_made) {
	const char *file = esc_master_file(settings);
	if (store_was_made)
		fprintf(stderr, "Created a store in %s with the master key %s%s.\n",
			ESC_QUOTE_TEXT(settings->store),
			ESC_QUOTE_TEXT(settings->master ? settings->master->entries[0].key.name
							: file),
			starts_with_file(settings) ? "; keep a copy of that file" : "");
	if (settings->master && settings->master->is_unused)
		esc_report_warning("the store is still under a key file; move it to the key in "
				   "config.yaml with `escfs key rotate --to KIND`");
	struct stat status;
	if (stat(file, &status) == 0 && status.st_mode & S_IRWXO)
		esc_report_warning("the master key %s is open to every user; give it mode 0600",
				   ESC_QUOTE_TEXT(file));
}
