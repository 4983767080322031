// Command welcome greets $NAME on port 8088. It is the workload of the tests on a real node.
package main

import (
	"cmp"
	"context"
	"fmt"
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

	name := cmp.Or(os.Getenv("NAME"), "stranger")
	greet := func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, "Welcome, %s! (%s)\n", name, version)
	}
	server := &http.Server{Addr: ":8088", Handler: http.HandlerFunc(greet), ReadHeaderTimeout: 10 * time.Second}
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
