#include "core/api/native/routes.h"

int esc_native_answer(struct esc_exchange *exchange, struct esc_err *err) {
	(void)exchange;
	return esc_fail(err, -ENOENT, "there is no such route");
}
