/* The `master_key` section of config.yaml: one key, or a list of them. */
#pragma once

#include "client/kms/kms.h"

#define ESC_KIND_CREDENTIAL "credential"

enum esc_key_kind {
	ESC_KEY_IN_FILE,
	ESC_KEY_IN_CREDENTIAL,
	ESC_KEY_IN_VAULT,
	ESC_KEY_IN_AWS,
};

struct esc_key_entry {
	enum esc_key_kind kind;
	struct esc_kms_key key; /* a file or a credential has only the name; paths are absolute */
};

struct esc_master_settings {
	struct esc_key_entry *entries;
	size_t count;
	bool is_unused; /* it names only services, but the store is under a file */
};

/* The result lives in the arena of the diagnostics. Paths start from the folder. */
struct esc_master_settings *esc_key_section_read(const struct esc_node *node, const char *folder,
						 struct esc_diagnostics *diagnostics);
/* The same from the file as it is now. NULL if that has no such section. */
int esc_key_section_load(const char *folder, struct esc_arena *arena,
			 const struct esc_master_settings **ret, struct esc_err *err);
