#include "client/remote/editing.h"

#include "core/base/backoff.h"

struct edit {
	struct esc_conn *conn;
	struct esc_ref ref;
	const struct esc_cipher *cipher;
	esc_editor *editor;
	void *context;
	struct esc_buf *diagnostics;
	struct esc_buf *errors; /* of the definition, if they kept the values from the editor */
	struct esc_err outage;  /* that kept the values from the editor */
};

static const struct esc_value *values(const struct esc_editing *editing, struct esc_arena *arena) {
	struct edit *edit = editing->host;
	struct esc_err cause = { 0 };
	const struct esc_value *root = NULL;
	int rc = ESC_ASK(edit->conn, check, &edit->ref, (struct esc_deadline){ 0 }, arena, &root,
			 edit->errors, &cause);
	if (rc == 0)
		esc_buf_clear(edit->errors);
	if (rc == ESC_OUTAGE)
		edit->outage = cause;
	return rc == 0 ? root : NULL;
}

/* `ret_base` takes the revision that was edited. */
static int try_once(struct edit edit, uint32_t *ret_base, struct esc_err *err) {
	ESC_ARENA(arena);
	ESC_BUF(errors);
	edit.errors = &errors;
	struct esc_stored stored;
	int rc = ESC_ASK(edit.conn, definition, &edit.ref, false, &arena, &stored, err);
	if (rc != 0)
		return rc;
	*ret_base = edit.ref.version.number = stored.base.revision;
	struct esc_editing editing = { .text = stored.text,
				       .cipher = edit.cipher,
				       .arena = &arena,
				       .values = values,
				       .host = &edit };
	rc = edit.editor(edit.context, &editing, err);
	if (edit.outage.msg[0]) { /* the true cause, if the editor has failed too */
		esc_err_clear(err);
		return esc_fail(err, ESC_OUTAGE, "nothing was saved: %s", edit.outage.msg);
	}
	if (rc == -EINVAL && edit.diagnostics)
		esc_buf_add(edit.diagnostics, esc_buf_str(&errors));
	if (rc != 0)
		return rc;
	struct esc_definition definition = { .label = esc_str_of(edit.ref.name.text),
					     .text = editing.text,
					     .diagnostics = edit.diagnostics,
					     .base = &stored.base,
					     .replaces_state = editing.replaces_state,
					     .is_edited = true,
					     .foreign = editing.foreign,
					     .authorship = ESC_TEXT_ASSIGNED };
	return ESC_ASK(edit.conn, save, &edit.ref.name, &definition, err);
}

int esc_edit_by_saving(struct esc_conn *conn, const struct esc_name *name,
		       const struct esc_cipher *cipher, esc_editor *editor, void *context,
		       struct esc_buf *diagnostics, struct esc_err *err) {
	struct esc_backoff backoff = { 0 };
	for (uint32_t base = 0, before = 0;; before = base) {
		int rc = try_once((struct edit){ .conn = conn,
						 .ref = { *name },
						 .cipher = cipher,
						 .editor = editor,
						 .context = context,
						 .diagnostics = diagnostics },
				  &base, err);
		/* A conflict that no other save explains, such as a gate, would never end. */
		if (rc != -ESTALE || base == before || !esc_backoff_wait(&backoff))
			return rc;
		esc_err_clear(err);
	}
}
