/* Users and groups, between the names that people use and the numbers that are stored. */
#pragma once

#include "core/base/err.h"
#include "core/model/user.h"

/* The name or, if there is none that is printable, the number. */
struct esc_user_name esc_account_name(enum esc_account_kind kind, uint32_t id);
/* What the user database or a service calls the person, or else the login. */
struct esc_user_name esc_account_full_name(uid_t uid);
