/* The snapshot of a store in etcd. */
#pragma once

#include "client/etcd/gateway.h"

/* Has every later read ask for the revision that etcd is at now. */
int esc_etcd_snapshot(struct esc_gateway *gateway, struct esc_err *err);
