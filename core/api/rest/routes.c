#include "core/api/rest/routes.h"

int esc_rest_answer(struct esc_exchange *exchange, struct esc_err *err) {
	(void)exchange;
	return esc_fail(err, -ENOENT, "there is no such route");
}
