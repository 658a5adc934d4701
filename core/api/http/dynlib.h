/* The functions of libevent and libssl, loaded when the server starts. Linking libevent alone would
 * add a tenth to the time that every command takes to start. Load them before any thread exists. */
#pragma once

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/bufferevent_ssl.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/keyvalq_struct.h>
#include <event2/listener.h>
#include <openssl/ssl.h>

#include "core/base/dynlib.h"

#define ESC_HAS_EVENT_2_2 (LIBEVENT_VERSION_NUMBER >= 0x02020000)
#if ESC_HAS_EVENT_2_2
#define ESC_EVENT_SUFFIX "-2.2.so.1"
#define ESC_ACCEPT_FUNCTIONS(X) X(evhttp_set_newreqcb)
#else
#define ESC_EVENT_SUFFIX "-2.1.so.7"
#define ESC_ACCEPT_FUNCTIONS(X)                                                                    \
	X(bufferevent_decref) X(bufferevent_getcb) X(bufferevent_incref) X(event_base_once)
#endif

/* clang-format off */
#define ESC_EVENT_FUNCTIONS(X) \
	ESC_ACCEPT_FUNCTIONS(X) X(bufferevent_disable) X(bufferevent_enable) \
	X(bufferevent_getfd) X(bufferevent_get_input) X(bufferevent_get_output) \
	X(bufferevent_socket_new) X(evbuffer_add) X(evbuffer_add_cb) X(evbuffer_add_printf) \
	X(evbuffer_copyout_from) X(evbuffer_get_length) X(evbuffer_ptr_set) X(evbuffer_remove) \
	X(evbuffer_remove_cb) X(evbuffer_search) X(evconnlistener_disable) \
	X(evconnlistener_free) X(evconnlistener_new) \
	X(evconnlistener_set_error_cb) X(event_active) X(event_add) X(event_base_dispatch) \
	X(event_base_free) X(event_base_loopbreak) X(event_base_new) \
	X(event_free) X(event_del) X(event_new) X(event_set_log_callback) \
	X(event_set_mem_functions) X(evhttp_add_header) X(evhttp_bind_listener) \
	X(evhttp_connection_free) X(evhttp_connection_get_bufferevent) \
	X(evhttp_connection_set_closecb) X(evhttp_connection_set_max_body_size) X(evhttp_free) \
	X(evhttp_new) X(evhttp_request_get_command) X(evhttp_request_get_connection) \
	X(evhttp_request_get_evhttp_uri) X(evhttp_request_get_input_buffer) \
	X(evhttp_request_get_input_headers) X(evhttp_request_get_output_buffer) \
	X(evhttp_request_get_output_headers) X(evhttp_request_set_on_complete_cb) \
	X(evhttp_send_error) X(evhttp_send_reply) X(evhttp_set_allowed_methods) \
	X(evhttp_set_bevcb) X(evhttp_set_default_content_type) X(evhttp_set_flags) \
	X(evhttp_set_gencb) X(evhttp_set_max_body_size) X(evhttp_set_max_headers_size) \
	X(evhttp_uri_get_path) X(evhttp_uri_get_query) X(evhttp_uridecode)
#define ESC_SSL_FUNCTIONS(X) \
	X(bufferevent_openssl_socket_new) X(SSL_CTX_check_private_key) X(SSL_CTX_ctrl) \
	X(SSL_CTX_free) X(SSL_CTX_new) X(SSL_CTX_set_cipher_list) \
	X(SSL_CTX_set_default_passwd_cb) X(SSL_CTX_set_options) \
	X(SSL_CTX_use_certificate_chain_file) X(SSL_CTX_use_PrivateKey_file) X(SSL_new) \
	X(TLS_server_method)
/* clang-format on */
#define ESC_SERVER_FIELD(name) ESC_DYNLIB_FIELD(, name)

extern struct esc_ev { ESC_EVENT_FUNCTIONS(ESC_SERVER_FIELD) } esc_ev;
extern struct esc_ssl { ESC_SSL_FUNCTIONS(ESC_SERVER_FIELD) } esc_ssl;

/* Also has libevent wipe all that it frees. */
int esc_ev_load(struct esc_err *err);
int esc_ssl_load(struct esc_err *err);
