#include "client/cloud/rest/desk.h"

#include <stdlib.h>

static void destroy(struct esc_desk *desk) {
	free(desk);
}

struct esc_desk *esc_rest_desk_new(const struct esc_link *link, const char *login,
				   const char *default_org) {
	static const struct esc_desk_ops ops = { .destroy = destroy };
	(void)link;
	struct esc_desk *desk = malloc(sizeof(*desk));
	if (desk)
		*desk = (struct esc_desk){ &ops, login, default_org };
	return desk;
}
