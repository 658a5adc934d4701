/* The adapters, each of which carries out one operation with requests to the ESC API, and what
 * they share. An adapter's session is about the operation's target. */
#pragma once

#include "client/remote/esc/session.h"
#include "core/service/ops.h"

/* What an operation that runs providers is given, unless it has a deadline. */
#define ESC_REST_OPEN_TIMEOUT (60 * ESC_SECOND)
#define ESC_REST_ROTATE_TIMEOUT (300 * ESC_SECOND)

/* The operations that the ESC API has: those with a result, and the changes with none. The adapter
 * of esc_NAME_op is esc_rest_NAME(). */
// clang-format off
#define ESC_REST_OPS(WITH_RESULT, CHANGE)                                                          \
	WITH_RESULT(exists) WITH_RESULT(list) WITH_RESULT(referrers)                               \
	WITH_RESULT(outline) WITH_RESULT(describe) WITH_RESULT(history)                            \
	WITH_RESULT(open) WITH_RESULT(check) WITH_RESULT(definition)                               \
	WITH_RESULT(save) WITH_RESULT(edit) WITH_RESULT(encrypt) CHANGE(create) CHANGE(rollback)   \
	CHANGE(clone) CHANGE(remove) CHANGE(remove_empty) CHANGE(protect) CHANGE(label)            \
	CHANGE(tag) CHANGE(untag) CHANGE(retract)                                                  \
	WITH_RESULT(rotate) WITH_RESULT(schedule) WITH_RESULT(change_schedule)                     \
	WITH_RESULT(read_audit)
// clang-format on

#define ESC_REST_ADAPTER(name)                                                                     \
	int esc_rest_##name(struct esc_rest_session *session, const esc_##name##_op_args *args,    \
			    esc_##name##_op_result *result);
#define ESC_REST_CHANGE_ADAPTER(name)                                                              \
	int esc_rest_##name(struct esc_rest_session *session, const esc_##name##_op_args *args);
ESC_REST_OPS(ESC_REST_ADAPTER, ESC_REST_CHANGE_ADAPTER)

/* identity.c */
/* The id that the session's environment has in a record: one made again has another. `first` is its
 * oldest revision, or has the number 0 if that is unknown. */
int esc_rest_id_from(struct esc_rest_session *session, struct esc_revision_info first,
		     struct esc_id *ret);
int esc_rest_first_revision(struct esc_rest_session *session, struct esc_revision_info *ret);
/* Calls both functions above. A token that may list nothing gets an id of zeroes, so that commands
 * still work. A mount's policies rest on the outline, which never has that id. */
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

/* secrets.c. Results live in the session's scratch arena. */

/* Whether services may disagree on what the plain secrets of a text are. */
bool esc_rest_is_ambiguous(struct esc_str text);
/* Each leaves `ret` alone if the service has no route for it, or the text has errors. */
int esc_rest_seal(struct esc_rest_session *session, struct esc_str text, struct esc_str *ret);
int esc_rest_unseal(struct esc_rest_session *session, struct esc_str text, struct esc_str *ret);
