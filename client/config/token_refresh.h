/* Goes on after a stored access token is refused. */
#pragma once

#include "client/remote/endpoint.h"

/* For a link whose token is from the files of credentials.h. It takes up a token that has been
 * stored since, or else uses the refresh token and stores the result. `folder` may be NULL, as
 * there. */
struct esc_renewal *esc_renewal_from_files(const char *folder, struct esc_arena *arena);
