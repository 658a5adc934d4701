/* How full etcd is, and compacting its history. Both concern all users of the cluster. */
#pragma once

#include "client/etcd/gateway.h"
#include "core/store/store.h"

int esc_etcd_space(struct esc_gateway *gateway, struct esc_space *ret, struct esc_err *err);
int esc_etcd_compact(struct esc_gateway *gateway, struct esc_err *err);
