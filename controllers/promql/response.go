package promql

import (
	"errors"
	"io"
	"strconv"
	"strings"

	jsoniter "github.com/json-iterator/go"
	"k8s.io/apimachinery/pkg/util/sets"
)

// response is what is kept of an answer of Prometheus's HTTP API. It is read as a stream,
// because client_golang would hold the body twice, and every label of every series.
type response struct {
	status, errorType, message, resultType string
	samples                                []Sample
	hasHistogram                           bool
	// partial says why series may be missing, as when one of Thanos's stores is down.
	partial string

	// pods, if any, are those whose first series is kept. Otherwise only the very first is.
	pods sets.Set[string]
	// groups holds each group's index in samples.
	groups map[string]int
}

func readResponse(body io.Reader, pods []string) (*response, error) {
	r, in := &response{pods: sets.New(pods...), groups: map[string]int{}}, jsoniter.Parse(jsoniter.ConfigDefault, body, 16<<10)
	complete := readObject(in, func(field string) {
		switch field {
		case "status":
			r.status = in.ReadString()
		case "errorType":
			r.errorType = in.ReadString()
		case "error":
			r.message = in.ReadString()
		case "isPartial":
			if in.ReadBool() {
				r.partial = "some storage nodes did not answer"
			}
		case "warnings":
			in.ReadArrayCB(func(*jsoniter.Iterator) bool {
				// Prometheus 2 puts its advice on a query among the warnings.
				if warning := in.ReadString(); !strings.HasPrefix(warning, "PromQL info:") {
					r.partial = warning
				}
				return in.Error == nil
			})
		case "data":
			readObject(in, func(field string) { r.readData(in, field) })
		default:
			in.Skip()
		}
	})
	if in.Error == nil && (!complete || r.status != "error" && r.resultType == "") {
		return r, errors.New("the response has no result")
	}
	return r, in.Error
}

// rejectsQuery reports whether the query itself is at fault. VictoriaMetrics gives the
// HTTP status as the type of any error, so there only the message tells.
func (r *response) rejectsQuery() bool {
	return r.errorType == "bad_data" || r.errorType == "400" ||
		r.errorType == "422" && (strings.Contains(r.message, "unparsed data") || strings.Contains(r.message, "unsupported function"))
}

func readObject(in *jsoniter.Iterator, readField func(name string)) bool {
	return in.ReadObjectCB(func(_ *jsoniter.Iterator, name string) bool {
		readField(name)
		return in.Error == nil
	})
}

func (r *response) readData(in *jsoniter.Iterator, field string) {
	switch field {
	case "resultType":
		r.resultType = in.ReadString()
	case "result":
		// The type may come after the result. A vector is a list of objects, and a scalar a time and a value.
		in.ReadArrayCB(func(*jsoniter.Iterator) bool {
			switch in.WhatIsNext() {
			case jsoniter.ObjectValue:
				r.readSeries(in)
			case jsoniter.StringValue:
				if value, err := strconv.ParseFloat(in.ReadString(), 64); err == nil {
					r.add(Sample{Value: value})
				}
			default:
				in.Skip()
			}
			return in.Error == nil
		})
	default:
		in.Skip()
	}
}

func (r *response) readSeries(in *jsoniter.Iterator) {
	var pod, value string
	readObject(in, func(field string) {
		switch field {
		case "metric":
			readObject(in, func(label string) {
				if label == "pod" {
					pod = in.ReadString()
				} else {
					in.Skip()
				}
			})
		case "value":
			in.ReadArrayCB(func(*jsoniter.Iterator) bool {
				if in.WhatIsNext() == jsoniter.StringValue {
					value = in.ReadString()
				} else {
					in.Skip()
				}
				return in.Error == nil
			})
		default:
			r.hasHistogram = r.hasHistogram || field == "histogram"
			in.Skip()
		}
	})
	// A histogram and a range have no value.
	if value == "" {
		return
	}
	number, err := strconv.ParseFloat(value, 64)
	if err != nil {
		in.ReportError("reading a series", "its value is not a number")
	}
	r.add(Sample{Pod: pod, Value: number})
}

func (r *response) add(sample Sample) {
	group := ""
	if len(r.pods) > 0 {
		group = sample.Pod
	}
	if i, known := r.groups[group]; known {
		r.samples[i].Others++
	} else if len(r.pods) == 0 || r.pods.Has(group) {
		r.groups[group], r.samples = len(r.samples), append(r.samples, sample)
	}
}
