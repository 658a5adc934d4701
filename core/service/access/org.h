#pragma once

#include "core/service/txn/op.h"

/* The orgs whose projects the caller could list, in order. */
ESC_DECLARE_OP(esc_orgs_op, struct esc_none, struct esc_names);
