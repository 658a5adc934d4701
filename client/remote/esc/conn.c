#include "client/remote/esc/conn.h"

#include <stdlib.h>

#include "client/remote/esc/ops.h"

#define LIFETIME (7200 * ESC_SECOND)
#define LIFETIME_MIN (300 * ESC_SECOND)

static void destroy(struct esc_conn *conn) {
	free(conn);
}

struct esc_conn *esc_rest_conn_new(const struct esc_endpoint *endpoint, const char *login,
				   const char *default_org) {
	static const struct esc_conn_ops ops = {
		.exists = esc_rest_exists,
		.list = esc_rest_list,
		.referrers = esc_rest_referrers,
		.outline = esc_rest_outline,
		.describe = esc_rest_describe,
		.history = esc_rest_history,
		.open = esc_rest_open,
		.check = esc_rest_check,
		.definition = esc_rest_definition,
		.save = esc_rest_save,
		.create = esc_rest_create,
		.edit = esc_rest_edit,
		.rollback = esc_rest_rollback,
		.encrypt = esc_rest_encrypt,
		.clone = esc_rest_clone,
		.remove = esc_rest_remove,
		.remove_empty = esc_rest_remove_empty,
		.protect = esc_rest_protect,
		.label = esc_rest_label,
		.tag = esc_rest_tag,
		.untag = esc_rest_untag,
		.retract = esc_rest_retract,
		.rotate = esc_rest_rotate,
		.schedule = esc_rest_schedule,
		.change_schedule = esc_rest_change_schedule,
		.read_audit = esc_rest_read_audit,
		.destroy = destroy,
	};
	struct esc_rest_conn *rest = malloc(sizeof(*rest));
	if (!rest)
		return NULL;
	*rest = (struct esc_rest_conn){
		.conn = { .ops = &ops, .login = login, .default_org = default_org },
		.endpoint = endpoint,
		.lifetime = LIFETIME
	};
	return &rest->conn;
}

void esc_rest_conn_fit_sessions(struct esc_conn *conn, int64_t use) {
	if (!conn || conn->ops->destroy != destroy)
		return;
	/* Twice as long, since what expires is reused for half of its life. */
	((struct esc_rest_conn *)conn)->lifetime =
		ESC_MAX(2 * ESC_MIN(use, LIFETIME / 2), LIFETIME_MIN);
}
