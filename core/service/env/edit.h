/* Editing a definition by steps, which are data: the store applies them to the latest revision in
 * one transaction, so edits that are made at the same time all land. A client of the ESC API, or of
 * a dry run, applies the same steps itself. The functions keep no state. */
#pragma once

#include "core/lang/edit/assign.h"
#include "core/lang/import/data.h"
#include "core/service/env/definition.h"

struct esc_edit_step {
	enum esc_edit_kind {
		ESC_EDIT_SET,    /* as esc_assign() */
		ESC_EDIT_REMOVE, /* in a run of these, each path refers to the text before the run
				  */
		ESC_EDIT_IMPORT, /* as esc_data_import(), with the bytes of a file */
		ESC_EDIT_BLOCK,  /* writes YAML, such as a provider's call, in block style */
	} kind;
	struct esc_str path; /* as it was typed; only that of an import may be empty */
	struct esc_str text;
	bool allows_empty;

	/* ESC_EDIT_SET: see struct esc_assignment. */
	enum esc_secret_mode secret_mode;
	enum esc_value_form form;
	bool is_one_of_several;

	/* ESC_EDIT_IMPORT: see struct esc_data and struct esc_import_args. */
	struct esc_str file_name;
	enum esc_data_format format;
	bool keeps_variables, is_plaintext;
	struct esc_key_rule *rules;
	size_t rule_count;
};

struct esc_edit_args {
	struct esc_name name;
	/* The other meaning of a two-part name, or empty. If it exists, nothing is
	 * done. This saves a client the request that would rule it out. */
	struct esc_name unless_exists;
	struct esc_edit_step *steps;
	size_t count;
	bool may_create; /* a missing environment is made with the edit in it, or not at all */
	bool replaces_state;
	enum esc_foreign foreign;
};

struct esc_edit_result {
	bool is_ambiguous; /* `unless_exists` exists */
	bool was_created;
	struct esc_str notices; /* a line for each thing that the user may not expect */
	struct esc_str secret, plain,
		exposed; /* of the last import: see struct esc_import_report */
};

/* Makes one revision, or none if the steps only remove what is not there. It takes `rwx`. */
ESC_DECLARE_OP(esc_edit_op, struct esc_edit_args, struct esc_edit_result);

/* A definition that steps are applied to. */
struct esc_editing {
	struct esc_str text;             /* with its secrets sealed */
	struct esc_arena *arena;         /* takes the new text */
	const struct esc_cipher *cipher; /* NULL leaves new secrets for the save to seal */
	/* What the text evaluates to, if esc_edit_needs_values(). NULL if it has errors. */
	const struct esc_value *values;
	bool hides_secrets; /* of an import, for display */
};

bool esc_edit_needs_values(const struct esc_edit_args *args);
/* Replaces the text, and writes the result's texts to the request's arena. ESC_NO_CHANGE if there
 * is nothing to save. */
int esc_edit_apply(const struct esc_request *request, const struct esc_edit_args *args,
		   struct esc_editing *editing, struct esc_edit_result *result);
/* What is to be saved once the steps have given that text. It borrows from the arguments. */
struct esc_definition esc_edit_definition(const struct esc_edit_args *args, struct esc_str text);

/* Reads the path of a value, which cannot be empty. */
int esc_edit_path_parse(struct esc_arena *arena, struct esc_str text, struct esc_path *ret,
			struct esc_err *err);
/* The offset of the first such character of a path that is not inside ["..."], or its length. */
size_t esc_find_unquoted(struct esc_str path, char c);
/* Refuses a path that is spelt as in a mount, `db/password`, and names both that it may mean. */
int esc_refuse_slashes(struct esc_str path, struct esc_err *err);
