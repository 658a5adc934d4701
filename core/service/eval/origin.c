#include "core/service/eval/origin.h"

#include "core/service/txn/authz.h"

struct esc_origin esc_origin_of(const struct esc_service *service, const struct esc_record *record,
				uid_t author) {
	uid_t owner = record->name.level == ESC_ENV ? record->policy.uid : author;
	return (struct esc_origin){
		.name = record->name,
		.id = record->id,
		.flushed = record->flushed,
		.owner = owner,
		.is_foreign = !esc_authz_owns_store(service, &(struct esc_caller){ .uid = owner }),
	};
}
