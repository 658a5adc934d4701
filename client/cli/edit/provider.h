/* escfs env provider: writes one call of a login provider into a definition. */
#pragma once

#include "client/cli/common/cli.h"

enum {
	ESC_LOGIN_INPUTS_MAX = 8
};

/* One of the provider's inputs, and where on the command line it comes from. */
struct esc_login_input {
	const char *key;
	enum esc_login_input_kind {
		ESC_INPUT_TEXT,
		ESC_INPUT_SECRET, /* "-" reads standard input */
		ESC_INPUT_NUMBER,
		ESC_INPUT_LIST, /* each use of the flag */
		ESC_INPUT_TRUE,
	} kind;
	size_t operand; /* it is required; 0 if there is a flag instead */
	const struct esc_flag_spec *flag;
	bool is_required; /* the flag */
	bool is_outer;    /* it goes beside the method's mapping, and not in it */
};

/* The `data` of a command's row. */
struct esc_login_command {
	const char *function, *default_path;
	const char *method; /* the key of a mapping that holds the inputs; NULL for none */
	struct esc_login_input inputs[ESC_LOGIN_INPUTS_MAX];
};

extern const struct esc_flag_spec esc_flag_login_path, esc_flag_login_create;

/* The `run` of every such command. */
int esc_login_write(struct esc_cli *cli, struct esc_err *err);
