/* An environment as the providers that it calls know it. */
#pragma once

#include "core/service/provider/provider.h"

/* The origin of a record's definitions. For an org it is that of an unsaved definition, which
 * belongs to its author. */
struct esc_origin esc_origin_of(const struct esc_service *service, const struct esc_record *record,
				uid_t author);
