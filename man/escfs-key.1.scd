escfs-key(1)

# NAME

escfs-key - choose, rotate and move the master key

# SYNOPSIS

*escfs key show* [*--output json*]

*escfs key rotate* [*--to* _KEY_]

*escfs key new*

# DESCRIPTION

Each environment has a data key, and the store has an audit key, which signs its
log and its policies. The master key wraps them all. It is a file, a systemd
credential, a key in Vault's transit engine or a key in AWS KMS.

The store records the _id_ of its master key: a fingerprint for a file or a
credential, else *vault:*_MOUNT_/_KEY_ or *aws_kms:*_KEY_. It records no
address. Each host looks for that id among the keys that its own _config.yaml_
names, and fails with the id if there is none. A store is never given a new key
in place of a missing one.

These commands are for root and the store's owner: whoever can open the store
itself and its key. They do not work through a server.

*key show*
	Lists the keys, with the number of environments under each, and says whether
	a rotation is unfinished. A key is _current_, _previous_ (it still wraps
	something) or _unused_ by this store. The JSON is
	{"unfinished", "keys": [{"id", "state", "environments", "kind", "where"}]};
	the last two are absent for a key that this host lacks.

*key rotate*
	Rewraps everything under the next key of the same kind. For a file, that is
	a fresh one. For a credential, it is the first that _config.yaml_ names. For
	Vault and AWS, it is the key's newest version: rotate the key there first.

*key rotate --to* _KEY_
	Moves to the key with that id, or to the first key of the kind *credential*,
	*vault* or *aws_kms*. The kind *file* makes a fresh file.

*key new*
	Makes a key file to hand out, and prints the command that switches to it.

# ROTATION

A rotation first checks that the new key exists and gives back what it wraps.
It then puts that key in force, and rewraps one environment at a time. The data
keys stay the same, so it makes no revision and changes no ciphertext or mtime.
It does not protect against someone who already has the old key and a copy of
the store: change those secrets too. They can also still sign; to end that,
*migrate* into a new store.

Mounts and servers go on reading and creating. They learn the new id from the
store, and read _config.yaml_ and the key files again. Their variables and
systemd credentials are those that they started with, and they must be of a
version that has *escfs key*.

A rotation may be killed at any point. Everything still opens, given both keys,
and *escfs key rotate* finishes it before another can begin. Rotations that run
at once share the work. The audit log has an event of the kind *key* for the
beginning, the end, and any failure between them.

## Key files

A new key is made as _master.key.new-ID_. At the end of the rotation it becomes
_master.key_, and the old one is kept as _master.key.old-ID_. After a move to
another kind, _master.key_ stays as it is.

Both files get the group and mode of _master.key_, and its owner if root rotates.
If you are not in that group, only you can read them.

escfs reads all of these files and deletes none. Earlier backups need the old
key, and so does any other store that shared it. Once no store uses it, move it
off the host and keep it with those backups: a host trusts each key it has.

## Several hosts

Every host needs the new key before the switch. One that lacks it fails every
read until it has it, and needs no restart then. For a store in etcd,
*key rotate* therefore makes no file itself:

. Run *escfs key new*.
. Copy _master.key.new-ID_, under that name, to every host.
. Run *escfs key rotate --to* _ID_.
. On the other hosts, the file works under that name. Once the old key is safe
  elsewhere, you may rename it to _master.key_.

For the other kinds, add the key to _config.yaml_ on every host, spelled the
same, and rotate. Then remove the old key.

# CONFIGURATION

The *master_key* section of _config.yaml_ is one key, or a list of them. A new
store takes the first. An existing one keeps its key until it is rotated.
_master.key_ in the configuration directory is always among the keys, and
relative paths start there.

*file:* _PATH_
	32 bytes in base64. It is made for a new store if it is missing.

*credential:* _NAME_
	The same, in *$CREDENTIALS_DIRECTORY*.

*vault:* _MOUNT_/_KEY_
	A transit key of an AEAD type, such as aes256-gcm96, which must exist. The
	token needs *update* on _MOUNT_/encrypt/_KEY_ and _MOUNT_/decrypt/_KEY_.
	It takes Vault 1.13 or later, which binds each key to its purpose. Keys that
	an older Vault wrapped still open after its upgrade.

*aws_kms:* _KEY_
	The id, ARN or alias of a symmetric key. The login needs *kms:Encrypt* and
	*kms:Decrypt*. The encryption context has the one key *escfs*. Do not point
	an alias at another key: name both keys, and move.

Beside *vault*:

[[ *Setting*
:[ *If it is not set*
|  *address*
:  *VAULT_ADDR*, else *VAULT_AGENT_ADDR*
|  *token_file*
:  *VAULT_TOKEN*, else _~/.vault-token_, else none, for an agent that adds its own
|  *namespace*
:  *VAULT_NAMESPACE*

The address may be a socket, _unix:///PATH_. *VAULT_CACERT*, *VAULT_CAPATH*,
*VAULT_CLIENT_CERT*, *VAULT_CLIENT_KEY* and *VAULT_TLS_SERVER_NAME* apply.

Beside *aws_kms*:

[[ *Setting*
:[ *If it is not set*
|  *region*
:  The ARN's, else *AWS_REGION*, *AWS_DEFAULT_REGION* or the profile's
|  *credentials_file*, *profile*
:  *AWS_ACCESS_KEY_ID*, *AWS_SECRET_ACCESS_KEY* and *AWS_SESSION_TOKEN*; else
   *AWS_PROFILE* in *AWS_SHARED_CREDENTIALS_FILE* or _~/.aws/credentials_
|  *address*
:  The endpoint *aws_kms*; see *escfs-config*(5). Its variables win over both.

A profile, in that file or in *AWS_CONFIG_FILE* (_~/.aws/config_), has keys, a
*credential_process*, a *credential_source*, or a *role_arn* with
*source_profile*, *credential_source* or *web_identity_token_file*. A role wins over
keys, except in a source profile, so a profile may be its own source. A file that
exists but cannot be read is an error. If the default profile has none, escfs takes
*AWS_WEB_IDENTITY_TOKEN_FILE* with *AWS_ROLE_ARN*, else the container credentials of
ECS or EKS. An EC2 instance's role is used only when asked for: put
*credential_source = Ec2InstanceMetadata* in the profile, or set
*AWS_EC2_METADATA_SERVICE_ENDPOINT*. For IAM Identity Center, use
*credential_process*.

Both take *ca_file*, the certificates to trust, and *cache*. Token and
credentials files are read for each call, so an agent may replace them. escfs
renews no token, and fetches temporary credentials anew for each call.

# KEY SERVICES

*cache* is a duration from 1s to 24h, 5m by default. A process keeps up to 1024
unwrapped data keys for that long, in locked memory, so reads and evaluations
make no call. After half of that time, the next operation has the service
unwrap the audit key again, and expired keys are wiped.

Disabling the key, or revoking the credentials, therefore stops every open
within *cache*, even of values that a mount has evaluated. Descriptors that are
open keep their bytes. The mount stays, fails with EIO, and resumes when the
service answers again.

An outage, such as a sealed Vault, at once fails what needs a call: a command,
a new environment, or one whose key is not cached. If it lasts less than half
of *cache*, a mount goes on serving the values that it knows. A call is given
10 seconds.

AWS KMS is tested against moto, and has not been tried against AWS.

# EXAMPLES

Move a store from its file to Vault:

```
# cat /etc/escfs/config.yaml
master_key:
  vault: transit/escfs
  address: https://vault.example.com:8200
  token_file: /run/vault-agent/token
# escfs key rotate --to vault
```

Move it to a systemd credential, with *master_key: {credential: escfs-key}*:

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

*LoadCredentialEncrypted=* works in the same way. Every command that opens the
store then needs the credential, or goes through *escfs serve*. So before the
rotation, give the same line to _escfs-serve.service_ and restart it. Root's
commands then take *--store unix:/run/escfs.sock*. A mount from fstab gets no credential.

# SEE ALSO

*escfs*(1), *escfs-backup*(1), *escfs-config*(5), *escfs-etcd*(7),
*escfs-security*(7), *systemd.exec*(5)
