/* The operations of this folder's desk, with the parameters in core/service/conn.h. */
#pragma once

#include "client/remote/esc/session.h"
#include "core/service/conn.h"

struct esc_rest_conn {
	struct esc_conn conn;
	const struct esc_endpoint *endpoint;
	int64_t lifetime; /* of a session, unless its open names one */
};

static inline const struct esc_endpoint *esc_rest_link(const struct esc_conn *conn) {
	return ((const struct esc_rest_conn *)conn)->endpoint;
}

/* What an operation that runs providers is given, unless it has a deadline. */
#define ESC_REST_OPEN_TIMEOUT (60 * ESC_SECOND)
#define ESC_REST_ROTATE_TIMEOUT (300 * ESC_SECOND)

#define ESC_REST_OP(name) __typeof__(*((struct esc_conn_ops *)0)->name) esc_rest_##name

/* listing.c */
ESC_REST_OP(exists);
ESC_REST_OP(list);
ESC_REST_OP(referrers);

/* record.c */
ESC_REST_OP(outline);
ESC_REST_OP(describe);
ESC_REST_OP(history);

/* identity.c */
/* The id that the talk's environment has in a record: one made again has another. `first` is its
 * oldest revision, or has the number 0 if that is unknown. */
int esc_rest_id_from(struct esc_rest_session *session, struct esc_saved first, struct esc_id *ret);
int esc_rest_first_revision(struct esc_rest_session *session, struct esc_saved *ret);
/* Both of those. A token that may list nothing gets an id of zeroes, so that commands still work.
 * A mount's policies rest on the outline, which never has that id. */
int esc_rest_identify(struct esc_rest_session *session, struct esc_id *ret);
/* The number of the latest revision, by the one route that every reader may use. */
int esc_rest_latest(struct esc_rest_session *session, uint32_t *ret);
/* Whether the version is a number, and that of the latest revision. It leaves no message. */
bool esc_rest_is_latest(struct esc_rest_session *session, const struct esc_version *version);
/* The revision that a version stands for now. */
int esc_rest_resolve(struct esc_rest_session *session, const struct esc_version *version,
		     uint32_t *ret);
int esc_rest_revision_of(struct esc_rest_session *session, const struct esc_http_reply *reply,
			 uint32_t *ret);

/* values.c */
ESC_REST_OP(open);
ESC_REST_OP(check);

/* save.c */
ESC_REST_OP(definition);
ESC_REST_OP(save);
ESC_REST_OP(create);
ESC_REST_OP(edit);
ESC_REST_OP(rollback);

/* secrets.c */
ESC_REST_OP(encrypt);

/* change.c */
ESC_REST_OP(clone);
ESC_REST_OP(remove);
ESC_REST_OP(remove_empty);
ESC_REST_OP(protect);
ESC_REST_OP(label);
ESC_REST_OP(tag);
ESC_REST_OP(untag);
ESC_REST_OP(retract);

/* rotation.c */
ESC_REST_OP(rotate);
ESC_REST_OP(schedule);
ESC_REST_OP(change_schedule);

/* audit.c */
ESC_REST_OP(read_audit);
