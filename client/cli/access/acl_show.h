/* A record's owner, group and ACLs, for people and for programs. */
#pragma once

#include "core/model/record.h"

/* As getfacl prints them. */
void esc_acl_write(struct esc_buf *buf, const struct esc_record *record, bool numeric);
void esc_acl_write_json(struct esc_buf *buf, const struct esc_record *record, bool numeric);
