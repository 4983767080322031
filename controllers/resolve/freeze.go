package resolve

import (
	"fmt"
	"strings"
	"time"

	appv1 "nebula.io/appservice-operator/apis/app/v1"
)

// Freeze is a time in which no release starts or advances.
type Freeze struct {
	// Until is zero if Fault is set. A time that cannot be read freezes until it is corrected, as someone has meant to stop releases.
	Until time.Time
	Fault *FieldError
	// Class names the class that has the annotation, unless the app has it.
	Class string
}

// FreezeOf returns the Freeze that a value of the annotation asks for, or nil if none is in force.
func FreezeOf(value string, now time.Time) *Freeze {
	if value = strings.TrimSpace(value); value == "" {
		return nil
	}
	until, err := time.Parse(time.RFC3339, strings.ToUpper(value))
	switch {
	case err != nil:
		return &Freeze{Fault: &FieldError{"metadata.annotations[" + appv1.AnnotationFrozenUntil + "]",
			fmt.Sprintf("%.64q is no RFC 3339 time: write it as 2030-01-31T09:00:00Z, or remove it", value)}}
	case now.Before(until):
		return &Freeze{Until: until.UTC()}
	}
	return nil
}

// FrozenAt returns the app with whichever lasts longer at a time: its own freeze, or that of its class's annotation.
func (app App) FrozenAt(now time.Time, ofClass string) App {
	own, class := FreezeOf(app.Annotations[appv1.AnnotationFrozenUntil], now), FreezeOf(ofClass, now)
	if app.Freeze = own; class != nil && (own == nil || own.Fault == nil && (class.Fault != nil || class.Until.After(own.Until))) {
		app.Freeze, class.Class = class, app.Spec.AppServiceClassName
	}
	return app
}

// String says how long it lasts, as a sentence.
func (f *Freeze) String() string {
	subject := "Releases are frozen"
	if f.Class != "" {
		subject += " by class " + f.Class
	}
	if f.Fault != nil {
		return subject + " until this is corrected: " + f.Fault.Error()
	}
	return subject + " until " + f.Until.Format(time.RFC3339)
}
