package cluster

import (
	"context"
	"fmt"
	"net/http"
	"time"
)

const (
	// waitTimeout is generous because CI machines are small and busy. Waits end as soon as they can.
	waitTimeout  = 2 * time.Minute
	pollInterval = 50 * time.Millisecond
)

// eventually retries check until it passes. On giving up, it reports the last failure too.
func eventually(ctx context.Context, check func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, waitTimeout)
	defer cancel()
	for {
		err := check(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w (last attempt: %w)", context.Cause(ctx), err)
		case <-time.After(pollInterval):
		}
	}
}

// answers is a check that url answers 200.
func answers(client *http.Client, url string) func(context.Context) error {
	return func(ctx context.Context) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
		if err != nil {
			return err
		}
		response, err := client.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("%s answered %s", url, response.Status)
		}
		return nil
	}
}
