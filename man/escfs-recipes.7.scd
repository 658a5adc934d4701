escfs-recipes(7)

# NAME

escfs-recipes - start a mount at boot, and use it from containers and other programs

# DESCRIPTION

Most set-ups have two steps: mount escfs at boot, and point each program at the files of
a tag. The recipes assume a mount on _/esc_, and an environment _myorg/app/prod_ with the
tag _stable_. *escfs-tutorial*(7) shows how to create environments and tags.

# MOUNT AT BOOT WITH SYSTEMD

```
systemctl enable --now escfs
```

The service mounts _/esc_, and logs to the journal. It reports ready once the mount answers,
and starts before Docker, containerd, CRI-O, Podman and the kubelet.

To change the mount point or the options, run *systemctl edit escfs*, add these lines, and
restart the service:

```
[Service]
Environment=MOUNT_POINT=/esc MOUNT_OPTIONS=ttl=5m,stale=1h
```

Do not add *PrivateTmp=*, *ProtectSystem=* or any other setting that creates a mount
namespace, because the host would not see the mount.

[[ *Event*
:< *Result*
|  *systemctl reload escfs*
:  The mount takes up a new binary and _config.yaml_, without unmounting.
|  *systemctl stop escfs*
:  The service writes the audit log, and unmounts.
|  The worker is killed
:  It is replaced, and readers do not notice.
|  The supervisor is killed, or the service is restarted
:  There is a new mount. Restart the containers that had bound the old one.
|  The start fails, for example because etcd or a key service is unreachable
:  systemd tries again every two seconds.
|  _/esc_ was already mounted by hand
:  The start fails. Run *escfs unmount /esc* first.

# MOUNT AT BOOT WITH FSTAB

Prefer the systemd service, because with fstab nothing restarts a killed supervisor.
Otherwise, add this line to _/etc/fstab_:

```
none /esc escfs nofail,ttl=5m 0 0
```

Add *\_netdev* if the store or the key is on the network. Add
*x-systemd.requires-mounts-for=/var/lib/escfs* if the store has a file system of its own.
The mount logs to syslog, and *umount* ends it. THE MOUNT HELPER, below, has all the options.

# CONTAINERS

Bind a tag's directory into the container, read-only. The container then follows the tag, and
cannot see other revisions. Start the container after the mount.

The environment's permissions apply to the container's user, by that user's uid on the host. If
the container does not run as root, give its user access:

```
setfacl -m u:999:rx /esc/myorg/app/prod
```

## Docker

```
docker run --mount type=bind,src=/esc/myorg/app/prod/@stable,dst=/run/app,readonly \\
    -e POSTGRES_PASSWORD_FILE=/run/app/db/password postgres
```

Use *--mount*, never *-v*. *-v* creates the source directory if it is missing. The container would
then start without its secrets, and escfs would refuse the mount point because it is no longer empty.

## Compose

```
services:
  db:
    image: postgres
    environment:
      POSTGRES_PASSWORD_FILE: /run/app/db/password
    volumes:
      - type: bind
        source: /esc/myorg/app/prod/@stable
        target: /run/app
        read_only: true
        bind:
          create_host_path: false
```

The old *docker-compose* 1.29 does not accept *create_host_path*.

## Podman

```
podman run --mount type=bind,src=/esc/myorg/app/prod/@stable,dst=/run/app,readonly \\
    -e POSTGRES_PASSWORD_FILE=/run/app/db/password postgres
```

If a systemd unit runs the container, give the unit *Requires=escfs.service* and
*After=escfs.service*. Do not use *relabel=*, *:z* or *:U*, which try to change the files.

## Kubernetes

Run the escfs service on each node, and use a _hostPath_ volume. _type: Directory_ keeps the pod
from starting until the tag exists.

```
apiVersion: v1
kind: Pod
metadata:
  name: app
spec:
  containers:
    - name: app
      image: registry.example/app
      volumeMounts:
        - name: secrets
          mountPath: /run/app
          readOnly: true
          mountPropagation: HostToContainer
  volumes:
    - name: secrets
      hostPath:
        path: /esc/myorg/app/prod/@stable
        type: Directory
```

This pod loses its values if escfs is mounted again, because propagation brings in only mounts at or
below the volume's path. To survive a new mount, mount the tag inside a plain directory, and set the
volume's path to that directory, _/srv/app_:

```
none /srv/app/values escfs root=myorg/app/prod@stable,uid=999 0 0
```

The pod then finds its values in _/run/app/values_, which is empty while nothing is mounted.

If the nodes have no mount, copy the values into a Secret instead:

```
escfs open myorg/app/prod@stable -f k8s-secret | kubectl apply -f -
```

# PROGRAMS

## A systemd service

*LoadCredential=* passes a value to a service:

```
[Unit]
Requires=escfs.service
After=escfs.service

[Service]
LoadCredential=password:/esc/myorg/app/prod/@stable/db/password
ExecStart=/usr/bin/app --password-file ${CREDENTIALS_DIRECTORY}/password
```

systemd copies the value each time the service starts. The service's user therefore needs no access
to the environment, and the audit log names systemd as the reader.

## The AWS CLI and SDKs

To give them short-lived credentials, make the definition produce the JSON that *credential_process*
expects:

```
values:
  login:
    fn::open::aws-login:
      oidc:
        roleArn: arn:aws:iam::123456789012:role/app
        sessionName: app
        duration: 1h
  aws.json:
    fn::toJSON:
      Version: 1
      AccessKeyId: ${login.accessKeyId}
      SecretAccessKey: ${login.secretAccessKey}
      SessionToken: ${login.sessionToken}
      Expiration: ${login.expiration}
```

Then read that file from _~/.aws/config_:

```
[profile app]
credential_process = cat /esc/myorg/app/prod/@stable/aws.json
```

Keep *Expiration*, because without it an SDK never asks for new credentials. Keep *duration* above 30m:
an SDK asks again 15 minutes before the expiry, and the mount reuses a login for half of its life.

## Spring Boot

Import the tag's directory in _application.properties_. The file _db/password_ becomes the property
_db.password_.

```
spring.config.import=configtree:/esc/myorg/app/prod/@stable/
```

Always name a tag. Importing the environment's own directory would add the values of every tag.

## Terraform

Read one value, or all of them, from the mount:

```
locals {
  password = sensitive(file("/esc/myorg/app/prod/@stable/db/password"))
  values   = sensitive(jsondecode(file("/esc/myorg/app/prod/@stable/.esc/values.json")))
}
```

Without a mount, use the _external_ data source:

```
data "external" "app" {
  program = ["escfs", "open", "myorg/app/prod@stable", "-f", "flat-json"]
}
```

Terraform's state holds the whole result of that data source in clear text. It also holds any value that
a resource or an output uses.

## Pulumi

Put the stack's passphrase and its cloud credentials in *environmentVariables*, and run Pulumi with them.
escfs does not pass *pulumiConfig* on.

```
escfs run myorg/app/prod@stable -- pulumi up
```

## nginx

Point nginx at the certificate and its key:

```
ssl_certificate     /esc/myorg/app/prod/@stable/tls/certificate;
ssl_certificate_key /esc/myorg/app/prod/@stable/tls/key;
```

To reload nginx when either one changes:

```
escfs watch /esc/myorg/app/prod/@stable/tls -- nginx -s reload
```

## psql and libpq

libpq ignores a password file that a group can read, so give the user a private mount:

```
escfs mount -o root=myorg/app/prod@stable/db,uid=app /run/app-db
PGPASSFILE=/run/app-db/pgpass psql -h db.example -U app
```

The value _pgpass_ has the form _HOST_:_PORT_:_DATABASE_:_USER_:_PASSWORD_. Put a backslash before each
colon or backslash within a field.

# THE MOUNT HELPER

fstab and *mount -t escfs* _SOURCE_ _DIR_ both run the helper _mount.escfs_. The type _fuse.escfs_ means
the same as _escfs_.

_SOURCE_ is an existing store, or _none_ or _escfs_ for the default store. If the working directory
contains a file named _none_ or _escfs_, *mount*(8) takes that word for a path.

The helper takes the options of *escfs-mount*(1), and these:

*config=*_DIR_
	The absolute path of the configuration directory, in place of *ESCFS_CONFIG_DIR*.

*remount*
	Reloads the mount. Only *ttl*, *stale*, *offline*, *audit* and *debug* may change. Options that you leave out
	keep their values, and *rw* does not undo *ro*. *mount -i* skips the helper, so it cannot remount.

*defaults*, *nofail*, *noauto*, *\_netdev*, *nosuid*, *noatime*, *x-*\*, and similar options
	Accepted, and left to *mount*(8) and systemd.

*exec*, *suid*, *dev*, *sync*, *mand*, *nosymfollow*, *context=*
	Refused, although *mount*(8) may drop the first three before the helper sees them. Unknown options are
	refused too, even with *mount -s*.

Mounting an already mounted directory succeeds and changes nothing, provided that the options differ only
in *ttl*, *stale*, *offline* or *audit*.

[[ *Exit status*
:[ *Meaning*
|  1
:  A bad option
|  2
:  The namespace of *-N* cannot be entered
|  32
:  Any other failure

*mount*(8) looks for the helper only in _/sbin_. If you install with a prefix other than _/usr_ or
_/usr/local_, build with *-Dmount_helper_dir=/sbin*.

# SEE ALSO

*escfs*(1), *escfs-mount*(1), *escfs-open*(1), *escfs-run*(1), *escfs-watch*(1),
*escfs-tree*(5), *escfs-providers*(7), *mount*(8)
