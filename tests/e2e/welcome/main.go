// Command welcome greets $NAME on port 8088. It is the workload of the tests on a real node.
//
// With $BROKEN set to true it is ready, but answers 500. $DELAY, such as 100ms, slows its greetings. Any path greets, except:
//
//	GET /metrics         counts the greetings by status code, and has OpenTelemetry's metrics of them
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

	delay, err := time.ParseDuration(cmp.Or(os.Getenv("DELAY"), "0"))
	if err != nil {
		return err
	}
	app := &welcome{name: cmp.Or(os.Getenv("NAME"), "stranger"), delay: delay}
	app.broken.Store(os.Getenv("BROKEN") == "true")
	log.Printf("%s greets %s", version, app.name)
	handler, err := app.handler()
	if err != nil {
		return err
	}
	server := &http.Server{Addr: ":8088", Handler: handler, ReadHeaderTimeout: 10 * time.Second}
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
