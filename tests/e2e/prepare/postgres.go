package main

import (
	"context"
	"errors"
	"path/filepath"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// entrypoint takes PGDATA and POSTGRES_PASSWORD as the image "postgres" does. It starts as root, to take over the volume.
// It does not wait for the disk, which a build beside the tests can hold up for longer than a request may take.
const entrypoint = `#!/bin/sh
set -e
as_postgres="busybox su postgres -c"
if [ ! -e "$PGDATA/PG_VERSION" ]; then
	busybox mkdir -p "$PGDATA"
	busybox chown postgres "$PGDATA"
	echo "$POSTGRES_PASSWORD" >/tmp/password
	$as_postgres "$PGBIN/initdb --no-sync --no-locale --pwfile /tmp/password"
	echo "host all all all scram-sha-256" >>"$PGDATA/pg_hba.conf"
fi
exec $as_postgres "exec $PGBIN/postgres -h '*' -k /tmp -c jit=off -c fsync=off"
`

// savePostgres makes the image localhost/postgres:debian from the PostgreSQL that Debian has installed on this machine.
func savePostgres(ctx context.Context) error {
	servers, _ := filepath.Glob("/usr/lib/postgresql/*/bin/postgres")
	if len(servers) == 0 {
		return errors.New("found no PostgreSQL server: install Debian's package postgresql")
	}
	bin := filepath.Dir(servers[len(servers)-1])
	root := filepath.Dir(bin)
	content := files{
		"/entrypoint": []byte(entrypoint),
		"/etc/passwd": []byte("root:x:0:0::/:/bin/sh\npostgres:x:999:999::/tmp:/bin/sh\n"),
		"/etc/group":  []byte("root:x:0:\npostgres:x:999:\n"),
	}
	err := errors.Join(
		content.addPrograms(ctx, bin+"/postgres", bin+"/initdb", bin+"/psql", root+"/lib/plpgsql.so", root+"/lib/dict_snowball.so"),
		content.add("/bin/busybox", "/usr/share/postgresql/"+filepath.Base(root), "/usr/share/zoneinfo/UTC"))
	if err != nil {
		return err
	}
	content["/bin/sh"] = content["/bin/busybox"]
	return content.save("postgres.tar", "localhost/postgres:debian",
		v1.Config{Entrypoint: []string{"/entrypoint"}, StopSignal: "SIGINT", Env: []string{"PATH=/bin:" + bin, "PGBIN=" + bin, "PGHOST=/tmp"}})
}
