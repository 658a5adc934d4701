/* Large requests, which are read only for those who have logged in, and only a few at once.
 * evhttp shows a request's headers only once it holds the whole body. So the sender of a large one
 * is judged by the first token in its bytes, wherever that stands; that gains it nothing but room.
 */
#pragma once

#include "core/api/http/state.h"

/* Is told of the bytes that have come, at the end of the input. False if they are too many. */
bool esc_upload_take(struct esc_connection *connection, struct evbuffer *input, size_t added);
void esc_upload_seek_token(struct esc_connection *connection, struct evbuffer *input, size_t added);
/* The request has been answered, or its connection has left the server's list. */
void esc_upload_end(struct esc_connection *connection);
