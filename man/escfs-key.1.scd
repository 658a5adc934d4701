escfs-key(1)

# NAME

escfs-key - rotate the master key, or move it to systemd, Vault or AWS KMS

# SYNOPSIS

*escfs key show* [*--output json*]++
*escfs key rotate* [*--to* _KEY_]++
*escfs key new*

# DESCRIPTION

Nothing in a store can be decrypted without its *master key*. By default that is the
file _master.key_ in the configuration directory. It can also be a systemd credential,
a key in Vault's transit engine, or a key in AWS KMS.

To replace the key file with a new one, while mounts and servers keep running:

```
escfs key rotate
escfs key show
```

Then copy the new _master.key_ to a safe place. Keep the old key too, because earlier
backups need it.

The master key encrypts, or *wraps*, the store's other keys. Each environment has a
*data key*, which encrypts its definitions. The store has an *audit key*, which signs
its log and its policies.

These commands are for root and the store's owner, who can open the store and its key
directly. They do not work through a server.

# COMMANDS

*key show*
	Lists the master keys, with the number of environments under each, and says
	whether a rotation is unfinished. A key's state is _current_, _previous_ (it still
	wraps something) or _unused_ (by this store).

	*--output json* prints
	{"unfinished", "keys": [{"id", "state", "environments", "kind", "where"}]}.
	_kind_ and _where_ are absent for a key that this host does not have.

*key rotate*
	Rewraps all of the store's keys under the next master key of the same kind:

	- for a file, a newly generated file;
	- for a credential, the first credential in _config.yaml_;
	- for Vault or AWS KMS, the key's newest version. Rotate the key there first.

*key rotate --to* _KEY_
	Moves the store to another master key. _KEY_ is a key's id, or a kind. The kinds
	*credential*, *vault* and *aws_kms* choose the first such key in _config.yaml_.
	The kind *file* generates a new file.

*key new*
	Generates a key file for you to copy to other hosts, and prints the command that
	switches to it.

# EXAMPLES

## Move the key to Vault

Name the transit key in _config.yaml_, and rotate to it:

```
# cat /etc/escfs/config.yaml
master_key:
  vault: transit/escfs
  address: https://vault.example.com:8200
  token_file: /run/vault-agent/token
# escfs key rotate --to vault
```

## Move the key to a systemd credential

Put *master_key: {credential: escfs-key}* in _config.yaml_. Then generate the key, give
it to the service, and rotate:

```
# mkdir -p /etc/credstore
# (umask 077; head -c 32 /dev/urandom | base64 >/etc/credstore/escfs-key)
# systemctl edit escfs.service
[Service]
LoadCredential=escfs-key:/etc/credstore/escfs-key
# systemctl restart escfs.service
# systemd-run --pipe -p LoadCredential=escfs-key:/etc/credstore/escfs-key \\
    escfs key rotate --to credential
```

*LoadCredentialEncrypted=* works in the same way.

Afterwards, every command that opens the store needs the credential, or must go through
*escfs serve*. So before you rotate, add the same line to _escfs-serve.service_ and
restart it. Root can then run commands with *--store unix:/run/escfs.sock*. A mount from
fstab cannot get a credential.

## Rotate on several hosts

Every host needs the new key before the switch. For a store in etcd, *key rotate*
therefore does not generate a file. Do this instead:

. Run *escfs key new*.
. Copy _master.key.new-ID_ to every host, under the same name.
. Run *escfs key rotate --to* _ID_.
. Optionally, once the old key is safe elsewhere, rename the file to _master.key_ on the
  other hosts. It works under either name.

For the other kinds of key, add the new key to _config.yaml_ on every host, spelled the
same way. Rotate, and then remove the old key.

A host that lacks the new key fails every read. It recovers without a restart as soon as
it has the key.

# CONFIGURATION

The *master_key* section of _config.yaml_ holds one key, or a list of keys. A new store
uses the first. An existing store keeps its key until you rotate. _master.key_ in the
configuration directory is always available too, and relative paths start in that directory.

*file:* _PATH_
	A file with 32 bytes in base64. If the file is missing, escfs generates it for a
	new store.

*credential:* _NAME_
	A file of the same format in *$CREDENTIALS_DIRECTORY*.

*vault:* _MOUNT_/_KEY_
	An existing transit key of an AEAD type, such as aes256-gcm96. The token needs
	*update* on _MOUNT_/encrypt/_KEY_ and _MOUNT_/decrypt/_KEY_.

	Vault must be 1.13 or later, which binds each wrapped key to its purpose. Keys that
	an older Vault wrapped still open after Vault is upgraded.

*aws_kms:* _KEY_
	The id, ARN or alias of a symmetric key. The AWS login needs *kms:Encrypt* and
	*kms:Decrypt*. The encryption context has one key, *escfs*.

	Do not point an alias at another key. List both keys, and use *key rotate --to*.

Vault and AWS KMS are *key services*. Both take these settings:

*ca_file*
	The certificates to trust.

*cache*
	How long a process may keep unwrapped keys: from 1s to 24h, and 5m by default. See
	KEY SERVICE OUTAGES.

escfs reads token and credentials files for each call, so an agent may replace them. It
does not renew tokens, and it fetches temporary credentials again for each call.

## Vault settings

[[ *Setting*
:< *Default*
|  *address*
:  *VAULT_ADDR*, else *VAULT_AGENT_ADDR*
|  *token_file*
:  *VAULT_TOKEN*, else _~/.vault-token_, else no token, which suits an agent that adds its own
|  *namespace*
:  *VAULT_NAMESPACE*

The address may be a socket, _unix:///PATH_. The variables *VAULT_CACERT*,
*VAULT_CAPATH*, *VAULT_CLIENT_CERT*, *VAULT_CLIENT_KEY* and *VAULT_TLS_SERVER_NAME* apply.

## AWS KMS settings

[[ *Setting*
:< *Default*
|  *region*
:  The ARN's region, else *AWS_REGION*, *AWS_DEFAULT_REGION* or the profile's
|  *credentials_file*, *profile*
:  *AWS_ACCESS_KEY_ID*, *AWS_SECRET_ACCESS_KEY* and *AWS_SESSION_TOKEN*; else
   the profile *AWS_PROFILE* in *AWS_SHARED_CREDENTIALS_FILE* or _~/.aws/credentials_
|  *address*
:  The endpoint *aws_kms* of *escfs-config*(5). That endpoint's variables override both settings.

A profile may be in the credentials file or in *AWS_CONFIG_FILE* (_~/.aws/config_). If
either file exists but cannot be read, that is an error. The profile provides one of:

- access keys;
- a *credential_process*, which is also the way to use IAM Identity Center;
- a *credential_source*;
- a *role_arn*, with *source_profile*, *credential_source* or *web_identity_token_file*.

A role takes precedence over access keys, except in a source profile. A profile can
therefore be its own source.

If the default profile provides no credentials, escfs uses *AWS_WEB_IDENTITY_TOKEN_FILE*
with *AWS_ROLE_ARN*, or else the container credentials of ECS or EKS.

escfs uses an EC2 instance's role only if you ask for it. Put
*credential_source = Ec2InstanceMetadata* in the profile, or set
*AWS_EC2_METADATA_SERVICE_ENDPOINT*.

# HOW ROTATION WORKS

A rotation first checks that the new key exists and can unwrap what it wraps. It then
makes that key current, and rewraps one environment at a time. The data keys themselves
stay the same, so a rotation makes no revision, and changes no ciphertext or mtime.

*Rotation does not lock out someone who already has the old key and a copy of the store.*
Change the secrets that they could read. They can also still forge the store's signatures;
to end that, use *escfs migrate* to copy the environments into a new store.

Mounts and servers keep reading and creating environments during a rotation. They learn the
new key's id from the store, and read _config.yaml_ and the key files again. They keep the
environment variables and systemd credentials that they started with. They must run a
version of escfs that has *escfs key*.

It is safe to kill a rotation at any point. Everything still opens as long as both keys are
available. The next *escfs key rotate* finishes that rotation, and no other can begin until
then. Rotations that run at the same time share the work.

The audit log gets a _key_ event for the start of a rotation, for its end, and for any
failure in between.

# KEY IDS

The store records only its master key's *id*, never an address. The id of a file or a
credential is a fingerprint. Other ids are *vault:*_MOUNT_/_KEY_ and *aws_kms:*_KEY_.

Each host looks for that id among the keys in its own _config.yaml_. If no key matches, the
error gives the id. escfs never generates a new key in place of a missing one.

# KEY SERVICE OUTAGES

A process keeps up to 1024 unwrapped data keys in locked memory for the time that *cache*
sets, so reads and evaluations do not call the service. After half of that time, the next
operation has the service unwrap the audit key again, and expired keys are wiped. Each call
may take 10 seconds.

[[ *Event*
:< *Effect*
|  The key is disabled, or the credentials are revoked
:  Within *cache*, every open fails with EIO, even of values that a mount has already evaluated. Open descriptors keep their bytes. The mount stays, and resumes when the service answers again.
|  The service is down, or Vault is sealed
:  Whatever needs a call fails at once: a command, a new environment, or an environment whose key is not cached. A mount keeps serving its cached values if the outage lasts less than half of *cache*.

# FILES

_master.key_
	The current key file. Moving to another kind of key leaves this file as it is.

_master.key.new-ID_
	A new key. It is renamed to _master.key_ at the end of the rotation.

_master.key.old-ID_
	A key that a rotation replaced.

The new and old files get the group and mode of _master.key_, and its owner too if root
rotates. If you are not in that group, only you can read them.

escfs reads all of these files, and never deletes one. Earlier backups need the old key, and
so does any other store that shared it. A host trusts every key that it has, so once no store
uses the old key, move it off the host and keep it with those backups.

# SEE ALSO

*escfs*(1), *escfs-backup*(1), *escfs-config*(5), *escfs-etcd*(7),
*escfs-security*(7), *systemd.exec*(5)
