#include "fs/cache/acl.h"

#include <endian.h>
#include <errno.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>

static char *put(char *at, unsigned tag, unsigned rights, uint32_t id) {
	struct posix_acl_xattr_entry entry = { .e_tag = htole16(tag),
					       .e_perm = htole16(rights & 7),
					       .e_id = htole32(id) };
	return mempcpy(at, &entry, sizeof(entry));
}

static char *put_named(char *at, const struct esc_policy *policy, bool groups) {
	for (size_t i = 0; i < policy->count; i++)
		if (policy->entries[i].is_group == groups)
			at = put(at, groups ? ACL_GROUP : ACL_USER, policy->entries[i].rights,
				 policy->entries[i].id);
	return at;
}

size_t esc_acl_encode(const struct esc_policy *policy, char ret[ESC_ACL_BYTES_MAX]) {
	const uint32_t nobody = (uint32_t)ACL_UNDEFINED_ID;
	struct posix_acl_xattr_header header = { htole32(POSIX_ACL_XATTR_VERSION) };
	char *at = mempcpy(ret, &header, sizeof(header));
	at = put(at, ACL_USER_OBJ, policy->mode >> 6, nobody);
	at = put_named(at, policy, false);
	at = put(at, ACL_GROUP_OBJ, policy->has_acl ? policy->group_rights : policy->mode >> 3,
		 nobody);
	at = put_named(at, policy, true);
	if (policy->has_acl)
		at = put(at, ACL_MASK, policy->mode >> 3, nobody);
	at = put(at, ACL_OTHER, policy->mode, nobody);
	return (size_t)(at - ret);
}

/* The kernel has checked the order of the entries, and that named ones come with a mask. */
int esc_acl_decode(struct esc_str bytes, struct esc_policy *ret) {
	struct posix_acl_xattr_header header;
	struct posix_acl_xattr_entry entry;
	if (bytes.len % sizeof(entry) != sizeof(header))
		return -EINVAL;
	memcpy(&header, bytes.ptr, sizeof(header));
	if (le32toh(header.a_version) != POSIX_ACL_XATTR_VERSION)
		return -EINVAL;

	*ret = (struct esc_policy){ 0 };
	uint8_t group = 0, mask = 0;
	for (size_t at = sizeof(header); at < bytes.len; at += sizeof(entry)) {
		memcpy(&entry, bytes.ptr + at, sizeof(entry));
		unsigned tag = le16toh(entry.e_tag);
		uint8_t rights = le16toh(entry.e_perm) & 7;
		switch (tag) {
		case ACL_USER_OBJ:
			ret->mode |= rights << 6;
			break;
		case ACL_GROUP_OBJ:
			group = rights;
			break;
		case ACL_MASK:
			mask = rights;
			ret->has_acl = true;
			break;
		case ACL_OTHER:
			ret->mode |= rights;
			break;
		case ACL_USER:
		case ACL_GROUP:
			if (ret->count == ESC_ACL_ENTRIES_MAX)
				return -E2BIG;
			ret->entries[ret->count++] =
				(struct esc_acl_entry){ .id = le32toh(entry.e_id),
							.is_group = tag == ACL_GROUP,
							.rights = rights };
			break;
		default:
			return -EINVAL;
		}
	}
	ret->mode |= (ret->has_acl ? mask : group) << 3;
	ret->group_rights = ret->has_acl ? group : 0;
	return ret->count && !ret->has_acl ? -EINVAL : 0;
}
