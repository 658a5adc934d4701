/* Values as the manifest of a Kubernetes Secret. */
#pragma once

#include "core/base/err.h"
#include "core/lang/value/value.h"

#define ESC_K8S_SECRET "k8s-secret"

/* The text in lower case, with a hyphen between its runs of letters and digits. */
struct esc_str esc_k8s_name_of(struct esc_arena *arena, struct esc_str text);
/* -EINVAL unless a Secret may have this name. */
int esc_k8s_check_name(struct esc_str name, struct esc_err *err);

/* These two take a checked name. -EINVAL names a key that Kubernetes would refuse. */
/* Of an environment's variables, where a file's is its contents. */
int esc_k8s_secret_of_variables(struct esc_str name, const struct esc_value *root,
				struct esc_buf *buf, struct esc_err *err);
/* Of an object or an array, flattened. */
int esc_k8s_secret_of_tree(struct esc_str name, const struct esc_value *tree, struct esc_buf *buf,
			   struct esc_err *err);
