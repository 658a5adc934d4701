escfs-recipes(7)

# NAME

escfs-recipes - start a mount at boot, and use it from containers and other programs

# DESCRIPTION

The recipes assume a mount on _/esc_, and the tag _stable_ of _myorg/app/prod_.
WHAT WAS RUN says how far each has been tried.

# SYSTEMD

```
systemctl enable --now escfs
```

The service mounts _/esc_, is ready once the mount answers, and logs to the
journal. It starts before Docker, containerd, CRI-O, Podman and the kubelet.
*systemctl reload escfs* takes up a new binary and _config.yaml_ without
unmounting. A stop has the audit log written, and unmounts.

A start that fails, as when etcd or a key service is out of reach at boot, is tried
again every two seconds. A mount that was made by hand on _/esc_ makes it fail too,
so *escfs unmount /esc* first.

A killed worker is replaced unnoticed. After a killed supervisor or a *restart*
there is a new mount, so restart the containers that had bound the old one.

To change the settings, use *systemctl edit escfs*, and restart:

```
[Service]
Environment=MOUNT_POINT=/esc MOUNT_OPTIONS=ttl=5m,stale=1h
```

Add no *PrivateTmp=*, *ProtectSystem=* or other setting that makes a mount
namespace: the host would not see the mount.

# FSTAB

```
none /esc escfs nofail,ttl=5m 0 0
```

or *mount -t escfs* _SOURCE_ _DIR_; the type _fuse.escfs_ is the same. _SOURCE_
is a store that exists, or _none_ or _escfs_ for the default; *mount*(8) takes
either for a path if the working directory holds that name. The mount logs to
syslog, and *umount* ends it. Nothing restarts a killed supervisor, so prefer the
service. Add *\_netdev* for a store or a key on the network, and
*x-systemd.requires-mounts-for=/var/lib/escfs* if that is on a file system of its own.

The options are those of *escfs-mount*(1), and:

*config=*_DIR_
	The configuration folder, in place of *ESCFS_CONFIG_DIR*. It is absolute.

*remount*
	Reloads. Only *ttl*, *stale*, *offline* and *audit* may differ. What is left out
	stays as it is, and *rw* does not undo *ro*. *mount -i* skips the helper, and cannot remount.

*defaults*, *nofail*, *noauto*, *\_netdev*, *nosuid*, *noatime*, *x-*\*, and the like
	Accepted, and left to *mount*(8) and systemd.

*exec*, *suid*, *dev*, *sync*, *mand*, *nosymfollow*, *context=*
	Refused, though *mount*(8) may drop the first three itself. So is an unknown
	option, even with *mount -s*.

Mounting again succeeds, and changes nothing, if no more than those four
differ. The exit status is 1 for a bad option, 2 if the namespace of *-N*
cannot be entered, and 32 for any other failure.

*mount*(8) finds _mount.escfs_ only in _/sbin_. With a prefix other than _/usr_ or
_/usr/local_, build with *-Dmount_helper_dir=/sbin*.

# CONTAINERS

Bind a tag's directory, read-only. The container then follows the tag, and sees
no other revision. Start it after the mount.

The environment's permissions apply to the container's user, as the host numbers
it. For one other than root:

```
setfacl -m u:999:rx /esc/myorg/app/prod
```

## Docker

```
docker run --mount type=bind,src=/esc/myorg/app/prod/@stable,dst=/run/app,readonly \\
    -e POSTGRES_PASSWORD_FILE=/run/app/db/password postgres
```

Never use *-v*: it creates a missing source, so the container would start with
no secrets, and escfs would refuse a mount point that is no longer empty.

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

The old *docker-compose* 1.29 refuses *create_host_path*.

## Podman

```
podman run --mount type=bind,src=/esc/myorg/app/prod/@stable,dst=/run/app,readonly \\
    -e POSTGRES_PASSWORD_FILE=/run/app/db/password postgres
```

Give a unit that runs it *Requires=escfs.service* and *After=escfs.service*. Leave
out *relabel=*, *:z* and *:U*, which would change the files.

## Kubernetes

Run the service on each node. _type: Directory_ holds the pod back until the tag
is there.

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

Propagation brings in only mounts at or below the path. For a pod that outlives a
new mount, mount the tag inside a plain directory, and make _/srv/app_ the path.
The values are then in _/run/app/values_, which is empty while nothing is mounted.

```
none /srv/app/values escfs root=myorg/app/prod@stable,uid=999 0 0
```

With no mount on the nodes, copy the values to a Secret:

```
escfs open myorg/app/prod@stable -f k8s-secret | kubectl apply -f -
```

# PROGRAMS

## LoadCredential

```
[Unit]
Requires=escfs.service
After=escfs.service

[Service]
LoadCredential=password:/esc/myorg/app/prod/@stable/db/password
ExecStart=/usr/bin/app --password-file ${CREDENTIALS_DIRECTORY}/password
```

systemd copies the value at each start, so the service's user needs no access,
and the audit log names systemd.

## AWS

In the definition:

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

In _~/.aws/config_:

```
[profile app]
credential_process = cat /esc/myorg/app/prod/@stable/aws.json
```

An SDK asks again 15 minutes before *Expiration*, and never without it. A mount
reuses a login for half of its life, so keep *duration* above 30m.

## Spring Boot

In _application.properties_; _db/password_ becomes _db.password_:

```
spring.config.import=configtree:/esc/myorg/app/prod/@stable/
```

Name a tag: the environment's own directory would add every tag's values.

## Terraform

```
locals {
  password = sensitive(file("/esc/myorg/app/prod/@stable/db/password"))
  values   = sensitive(jsondecode(file("/esc/myorg/app/prod/@stable/.esc/values.json")))
}
```

With no mount:

```
data "external" "app" {
  program = ["escfs", "open", "myorg/app/prod@stable", "-f", "flat-json"]
}
```

The state holds, in clear, that whole result and any value that a resource or an
output uses.

## Pulumi

Put the stack's passphrase and its cloud credentials in *environmentVariables*.
*pulumiConfig* is not passed on.

```
escfs run myorg/app/prod@stable -- pulumi up
```

## nginx

```
ssl_certificate     /esc/myorg/app/prod/@stable/tls/certificate;
ssl_certificate_key /esc/myorg/app/prod/@stable/tls/key;
```

To reload when either changes:

```
escfs watch /esc/myorg/app/prod/@stable/tls -- nginx -s reload
```

## libpq

It ignores a password file that a group may read, so give the user a mount:

```
escfs mount -o root=myorg/app/prod@stable/db,uid=app /run/app-db
PGPASSFILE=/run/app-db/pgpass psql -h db.example -U app
```

_pgpass_ is _HOST_:_PORT_:_DATABASE_:_USER_:_PASSWORD_, with a backslash before each
colon or backslash in a field.

# WHAT WAS RUN

What needs a running systemd or a container engine was run in a Debian 12 virtual
machine, which the test suite does not repeat.

[[ *Recipe*
:[ *Run*
:[ *Not run*
|  systemd
:  systemd 252, at boot too
:  -
|  fstab
:  *mount* and *umount* 2.38 and 2.41; 2.38 at boot
:  -
|  Docker, Compose
:  Docker 20.10, with a BusyBox image
:  the _postgres_ image
|  Podman
:  Podman 4.3, with a BusyBox image
:  the _postgres_ image
|  Kubernetes
:  the propagation, in mount namespaces
:  a cluster, *kubectl*
|  LoadCredential
:  systemd 252
:  -
|  AWS
:  botocore 1.29, against moto
:  against AWS
|  Terraform
:  *file*, with 1.11
:  the _external_ provider
|  nginx, libpq
:  nginx 1.22; psql 15
:  -
|  Spring Boot, Pulumi
:  -
:  either

# SEE ALSO

*escfs*(1), *escfs-mount*(1), *escfs-open*(1), *escfs-watch*(1), *escfs-tree*(5),
*escfs-providers*(7), *mount*(8)
