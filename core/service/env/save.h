/* Saving definitions. Each save is checked, sealed, and durable on return. */
#pragma once

#include "core/service/runtime/service.h"

/* A revision of one environment, and not of a later one under the same name. */
struct esc_base {
	struct esc_id id;
	uint32_t revision;
};

/* What a save may write into an environment of a foreign owner: one who is not the caller, root, or
 * the owner of the store or of a trusted project. That user could have made the name first, to be
 * handed the secrets that are meant for it. */
enum esc_foreign {
	/* For the mount and REST, whose clients have no flag: as ESC_FOREIGN_NO_SECRETS, but only
	 * if the owner made the environment, and was not given it. */
	ESC_FOREIGN_NO_FLAG,
	ESC_FOREIGN_NO_SECRETS, /* anything but a new secret */
	ESC_FOREIGN_REFUSED,
	ESC_FOREIGN_ALLOWED,
};

/* Who wrote the text, which decides the checks of what it adds to the latest revision. */
enum esc_authorship {
	ESC_TEXT_WHOLE,    /* a user; plain text where a secret was stays a secret */
	ESC_TEXT_ASSIGNED, /* an esc_editor, which has already decided what is secret */
	ESC_TEXT_STORED,   /* it is a stored revision, so nothing in it is new */
};

struct esc_definition {
	struct esc_str label; /* what diagnostics call it */
	struct esc_str text;
	struct esc_buf *diagnostics; /* is emptied, and takes errors and warnings */
	struct esc_buf
		*withheld; /* may be NULL; takes the errors, with nothing of the text in them */

	/* If set, the save is refused with -ESTALE unless this is the latest revision, and then
	 * this becomes the new one. */
	struct esc_base *base;
	bool unless_unchanged; /* the stored text, byte for byte, makes no revision */
	bool check_only;
	/* Without it, a rotator that has a state keeps it, whatever the text says. */
	bool replaces_state;
	bool is_edited; /* from the stored text, so a state that it lacks was taken out */
	enum esc_foreign foreign;
	enum esc_authorship authorship;
	struct esc_base *ret_latest; /* may be NULL; esc_env_save() gives what the save left */
};

int esc_env_save(struct esc_service *service, const struct esc_caller *caller,
		 const struct esc_name *name, const struct esc_definition *definition,
		 struct esc_err *err);

/* What an editor is given. All of it lasts for the one call. */
struct esc_editing {
	struct esc_str text; /* the latest definition, with its secrets sealed; replace it */
	const struct esc_cipher *cipher; /* NULL if secrets are left for the save to seal */
	struct esc_arena *arena;
	bool replaces_state;      /* the editor may set it */
	enum esc_foreign foreign; /* likewise */
	/* What the latest definition gives, in that arena; NULL if it has errors. */
	const struct esc_value *(*values)(const struct esc_editing *editing,
					  struct esc_arena *arena);
	void *host; /* of that function */
};

/* It is called again if someone else saves first, so edits made at the same time all land. */
typedef int esc_editor(void *context, struct esc_editing *editing, struct esc_err *err);

int esc_env_edit(struct esc_service *service, const struct esc_caller *caller,
		 const struct esc_name *name, esc_editor *editor, void *context,
		 struct esc_buf *diagnostics, struct esc_err *err);
/* Saves the text of an earlier revision as a new one. */
int esc_env_rollback(struct esc_service *service, const struct esc_caller *caller,
		     const struct esc_ref *ref, bool replaces_state, struct esc_buf *diagnostics,
		     struct esc_err *err);
/* Gives what follows `ciphertext:` in a definition of this environment. It takes `rwx`. */
int esc_env_encrypt(struct esc_service *service, const struct esc_caller *caller,
		    const struct esc_name *name, struct esc_str plaintext, struct esc_arena *arena,
		    struct esc_str *ret, struct esc_err *err);
