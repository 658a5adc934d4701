#include "client/cli/key/master.h"

#include <stdio.h>
#include <sys/stat.h>

#include "client/cli/report.h"
#include "core/store/keyfile.h"

void esc_master_read(const struct esc_node *node, struct esc_settings *settings,
		     struct esc_diagnostics *diagnostics) {
	(void)settings;
	esc_error(diagnostics, &node->place, "master_key is not supported");
}

int esc_master_open(const struct esc_settings *settings, struct esc_store *store, bool is_new,
		    struct esc_master **ret, struct esc_err *err) {
	(void)store;
	int rc = is_new ? esc_keyfile_make(settings->master_key, err) : 0;
	return rc != 0 ? rc : esc_keyfile_open(settings->master_key, ret, err);
}

void esc_master_advise(const struct esc_settings *settings, bool store_was_made) {
	if (store_was_made)
		fprintf(stderr,
			"Created a store in %s with the master key %s; keep a copy of that file.\n",
			ESC_QUOTE_TEXT(settings->store), ESC_QUOTE_TEXT(settings->master_key));
	struct stat status;
	if (stat(settings->master_key, &status) == 0 && status.st_mode & S_IRWXO)
		esc_report_warning("the master key %s is open to every user; give it mode 0600",
				   ESC_QUOTE_TEXT(settings->master_key));
}
