/* Values as the manifest of a Kubernetes Secret. */
#pragma once

#include "core/base/err.h"
#include "core/lang/value/value.h"

#define ESC_K8S_SECRET "k8s-secret"

/* Makes a Secret's name: the text in lower case, with hyphens between its runs of letters and
 * digits. */
struct esc_str esc_k8s_name_of(struct esc_arena *arena, struct esc_str text);
/* -EINVAL unless a Secret may have this name. */
int esc_k8s_check_name(struct esc_str name, struct esc_err *err);

/* These two write a Secret's manifest, given a checked name. -EINVAL names a key that Kubernetes
 * would refuse. */
/* From an environment's variables. A file variable gives its contents. */
int esc_k8s_secret_of_variables(struct esc_str name, const struct esc_value *root,
				struct esc_buf *buf, struct esc_err *err);
/* From an object or an array, which is flattened. */
int esc_k8s_secret_of_tree(struct esc_str name, const struct esc_value *tree, struct esc_buf *buf,
			   struct esc_err *err);
