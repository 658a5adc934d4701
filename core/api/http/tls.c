/* Loads the server's certificate, and makes TLS streams. */
#include "core/api/http/connection.h"

#include <openssl/err.h>

/* For TLS 1.2; all of 1.3's are as good. */
#define CIPHERS "ECDHE+AESGCM:ECDHE+CHACHA20"

/* OpenSSL would otherwise ask at the terminal. */
static int no_passphrase(char *text, int size, int writing, void *context) {
	(void)writing, (void)context;
	memset(text, 0, (size_t)size);
	return -1;
}

static int refuse(const char *what, const char *file, struct esc_err *err) {
	unsigned long code = ERR_get_error();
	const char *reason = ERR_SYSTEM_ERROR(code) ? strerror(ERR_GET_REASON(code))
						    : ERR_reason_error_string(code);
	ERR_clear_error();
	return esc_fail(err, -EINVAL, "cannot use %s as %s: %s", ESC_QUOTE_TEXT(file), what,
			reason ? reason : "OpenSSL gives no reason");
}

static int configure(SSL_CTX *context, const char *certificate, const char *key,
		     struct esc_err *err) {
	esc_ssl.SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_CLEANSE_PLAINTEXT |
						     SSL_OP_NO_COMPRESSION);
	esc_ssl.SSL_CTX_ctrl(context, SSL_CTRL_SET_SESS_CACHE_MODE, SSL_SESS_CACHE_OFF, NULL);
	esc_ssl.SSL_CTX_set_default_passwd_cb(context, no_passphrase);
	if (!esc_ssl.SSL_CTX_ctrl(context, SSL_CTRL_SET_MIN_PROTO_VERSION, TLS1_2_VERSION, NULL) ||
	    !esc_ssl.SSL_CTX_set_cipher_list(context, CIPHERS))
		return esc_fail(err, -EIO, "OpenSSL does not offer TLS 1.2 with safe ciphers");
	if (esc_ssl.SSL_CTX_use_certificate_chain_file(context, certificate) != 1)
		return refuse("a certificate in PEM", certificate, err);
	if (esc_ssl.SSL_CTX_use_PrivateKey_file(context, key, SSL_FILETYPE_PEM) != 1 ||
	    esc_ssl.SSL_CTX_check_private_key(context) != 1)
		return refuse("the certificate's key, in PEM and with no passphrase", key, err);
	return 0;
}

int esc_tls_load(SSL_CTX **context, const char *certificate, const char *key, struct esc_err *err) {
	int rc = *context ? 0 : esc_ssl_load(err);
	if (rc != 0)
		return rc;
	ERR_clear_error();
	SSL_CTX *fresh = esc_ssl.SSL_CTX_new(esc_ssl.TLS_server_method());
	rc = fresh ? configure(fresh, certificate, key, err) : esc_fail_memory(err);
	esc_ssl.SSL_CTX_free(rc == 0 ? *context : fresh);
	if (rc == 0)
		*context = fresh;
	return rc;
}

struct bufferevent *esc_tls_stream(SSL_CTX *context, struct event_base *base) {
	SSL *ssl = esc_ssl.SSL_new(context);
	return ssl ? esc_ssl.bufferevent_openssl_socket_new(
			     base, -1, ssl, BUFFEREVENT_SSL_ACCEPTING, BEV_OPT_CLOSE_ON_FREE)
		   : NULL;
}
