/* Tells local file systems from network ones, which must not hold a SQLite store. */
#include "core/store/sqlite.h"

#include <libgen.h>
#include <limits.h>
#include <linux/magic.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/vfs.h>

enum {
	FUSE_MAGIC = 0x65735546
};

/* The magic numbers of statfs(2). The kernel's headers lack some. */
static const struct {
	uint32_t magic;
	const char *name;
} kernel_types[] = {
	{ NFS_SUPER_MAGIC, "nfs" },     { 0xff534d42, "cifs" },       { 0xfe534d42, "smb3" },
	{ V9FS_MAGIC, "9p" },           { 0x00c36400, "ceph" },       { AFS_SUPER_MAGIC, "afs" },
	{ AFS_FS_MAGIC, "afs" },        { CODA_SUPER_MAGIC, "coda" }, { 0x01161970, "gfs2" },
	{ OCFS2_SUPER_MAGIC, "ocfs2" }, { 0x0bd00bd0, "lustre" },     { 0x47504653, "gpfs" },
	{ 0x19830326, "beegfs" },       { 0x786f4256, "vboxsf" },
};

/* All FUSE file systems have one number, and some are local, so these go by name. */
static const char *const fuse_types[] = {
	"fuse.blobfuse2", "fuse.ceph-fuse",  "fuse.curlftpfs", "fuse.gcsfuse",     "fuse.glusterfs",
	"fuse.goofys",    "fuse.gvfsd-fuse", "fuse.juicefs",   "fuse.mfs",         "fuse.rclone",
	"fuse.s3fs",      "fuse.seaweedfs",  "fuse.sshfs",     "fuse.vmhgfs-fuse",
};

static const char *network_fuse_type(const char *type) {
	for (size_t i = 0; i < ESC_COUNT(fuse_types); i++)
		if (strcmp(type, fuse_types[i]) == 0)
			return fuse_types[i];
	return NULL;
}

static bool is_within(const char *path, const char *directory) {
	size_t len = strcmp(directory, "/") == 0 ? 0 : strlen(directory);
	return strncmp(path, directory, len) == 0 && (path[len] == '/' || !path[len]);
}

/* The last mount that contains a path is the one that holds it. */
static const char *network_fuse_type_at(const char *path) {
	char resolved[PATH_MAX], line[4 * PATH_MAX];
	FILE *mounts = realpath(path, resolved) ? setmntent("/proc/self/mounts", "re") : NULL;
	if (!mounts)
		return NULL;
	const char *type = NULL;
	for (struct mntent entry; getmntent_r(mounts, &entry, line, sizeof(line));)
		if (is_within(resolved, entry.mnt_dir))
			type = network_fuse_type(entry.mnt_type);
	endmntent(mounts);
	return type;
}

/* NULL if the path, or else its nearest ancestor that exists, is on a local file system. */
static const char *network_type_at(const char *directory) {
	char copy[PATH_MAX];
	snprintf(copy, sizeof(copy), "%s", directory);
	char *path = copy;
	struct statfs status;
	while (statfs(path, &status) < 0) {
		if (errno != ENOENT || strcmp(path, ".") == 0)
			return NULL; /* opening the store will say what is wrong */
		path = dirname(path);
	}
	for (size_t i = 0; i < ESC_COUNT(kernel_types); i++)
		if ((uint32_t)status.f_type == kernel_types[i].magic)
			return kernel_types[i].name;
	return status.f_type == FUSE_MAGIC ? network_fuse_type_at(path) : NULL;
}

int esc_filesystem_check_local(const char *directory, struct esc_err *err) {
	const char *type = network_type_at(directory);
	if (!type)
		return 0;
	return esc_fail(err, -ENOTSUP,
			"the store %s is on a network file system (%s), where it could be damaged; "
			"move it to a local disk, or share it through etcd or `escfs serve`",
			ESC_QUOTE_TEXT(directory), type);
}
