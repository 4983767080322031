// Command welcome greets $NAME on port 8088. It is the workload of the tests on a real node.
//
// With $BROKEN set to true it is ready, but answers 500. Any path greets, except:
//
//	GET /metrics         counts the greetings by status code
//	GET /healthz         answers 200, even when broken
//	POST /break          makes this one process answer 500 until it ends
//	GET /burn?for=250ms  keeps a core busy for up to 2s, then greets
package main

import (
	"cmp"
	"context"
	"log"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// version is set by the linker. It is in every answer, so that a client can tell two images apart.
var version = "dev"

func main() {
	if err := serve(); err != nil {
		log.Fatal(err)
	}
}

func serve() error {
	terminated, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	defer stop()

	app := &welcome{name: cmp.Or(os.Getenv("NAME"), "stranger")}
	app.broken.Store(os.Getenv("BROKEN") == "true")
	log.Printf("%s greets %s", version, app.name)
	server := &http.Server{Addr: ":8088", Handler: app.handler(), ReadHeaderTimeout: 10 * time.Second}
	failed := make(chan error, 1)
	go func() { failed <- server.ListenAndServe() }()

	select {
	case err := <-failed:
		return err
	case <-terminated.Done():
		// Like most servers, it finishes the requests in flight and takes no more. Lingering
		// here would do the work of the operator's defaults, which the tests measure.
		return server.Shutdown(context.Background())
	}
}
