package notify

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"slices"
	"strconv"
	"time"
)

const (
	postTimeout = 10 * time.Second
	// maxRetryAfter bounds how long a receiver can put a message off.
	maxRetryAfter = time.Hour
)

// A redirect would take the message to an address that the installer has not named.
var client = &http.Client{Timeout: postTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// refusals say that this message will never be taken. After a 401, a 403 or a 404, a corrected URL may still get it.
var refusals = []int{http.StatusBadRequest, http.StatusGone, http.StatusRequestEntityTooLarge, http.StatusUnsupportedMediaType, http.StatusUnprocessableEntity}

// receipt is what became of one request. The zero receipt is that of a delivery.
type receipt struct {
	// fault has only our own words: Go's errors hold the address, and a response may repeat it.
	fault      string
	refused    bool
	retryAfter time.Duration
}

func post(ctx context.Context, to destination, body []byte) receipt {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.URL, bytes.NewReader(body))
	if err != nil {
		return receipt{fault: "its URL is not valid"}
	}
	request.Header.Set("Content-Type", formats[to.Format].contentType)
	response, err := client.Do(request)
	if err != nil {
		return receipt{fault: describe(err)}
	}
	defer response.Body.Close()
	code := response.StatusCode
	if code >= http.StatusOK && code < http.StatusMultipleChoices {
		return receipt{}
	}
	r := receipt{fault: fmt.Sprintf("it answers %d %s", code, http.StatusText(code)), refused: slices.Contains(refusals, code)}
	if seconds, err := strconv.ParseInt(response.Header.Get("Retry-After"), 10, 32); err == nil {
		r.retryAfter = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(response.Header.Get("Retry-After")); err == nil {
		r.retryAfter = time.Until(at)
	}
	r.retryAfter = min(r.retryAfter, maxRetryAfter)
	return r
}

func describe(err error) string {
	_, isDNS := errors.AsType[*net.DNSError](err)
	_, isCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case isDNS:
		return "its host is not found"
	case isCertificate:
		return "its certificate is not trusted"
	case os.IsTimeout(err):
		return "it does not answer in " + postTimeout.String()
	}
	return "the connection to it fails"
}
