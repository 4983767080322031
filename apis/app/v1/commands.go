package v1

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Annotations by which people steer a release. Each names its target, so GitOps
// tools leave it alone, and a stale one does nothing.
const (
	// AnnotationPromote is <revision>/<step>, both as in status.release, or <revision>/full.
	AnnotationPromote = "app.nebula.io/promote"
	// AnnotationAbort is <revision>.
	AnnotationAbort = "app.nebula.io/abort"
	// AnnotationRetry is any new value. On a halted AppServiceClass, it forgives the apps that no longer fail.
	AnnotationRetry = "app.nebula.io/retry"
	// AnnotationRollback is <the spec's revision>/<the revision to run in its place>.
	AnnotationRollback = "app.nebula.io/rollback"
	// AnnotationRestart is any new value, and restarts every process. With a dot and
	// a process's name after it, it restarts that one. Neither is a release.
	AnnotationRestart = "app.nebula.io/restart"
	// AnnotationFrozenUntil is an RFC 3339 time, on an AppService or on its class. Until then no release starts or advances.
	AnnotationFrozenUntil = "app.nebula.io/frozen-until"
	// AnnotationAbandonRestore is the UID of a failed restore's Job, and lets the app start on its data as it is.
	AnnotationAbandonRestore = "app.nebula.io/abandon-restore"
)

// PromoteFull takes the step's place in AnnotationPromote, to skip all the remaining steps and checks, and a freeze.
const PromoteFull = "full"

// AnnotationChangeCause is Kubernetes' own annotation for why a revision was made.
const AnnotationChangeCause = "kubernetes.io/change-cause"

// IsCommand reports whether an annotation steers a release or a restore, or restarts pods.
func IsCommand(key string) bool {
	return slices.Contains([]string{AnnotationPromote, AnnotationAbort, AnnotationRetry, AnnotationRollback, AnnotationRestart, AnnotationFrozenUntil, AnnotationAbandonRestore}, key) ||
		strings.HasPrefix(key, AnnotationRestart+".")
}

// Commands returns a hash of the annotations that are commands, or "" if there are none.
// They do not move metadata.generation, so status.observedCommands says when they were seen.
func (a *AppService) Commands() string {
	var text []byte
	for _, key := range slices.Sorted(maps.Keys(a.Annotations)) {
		if IsCommand(key) {
			text = fmt.Appendf(text, "%s=%q\n", key, a.Annotations[key])
		}
	}
	if text == nil {
		return ""
	}
	return fmt.Sprintf("%.5x", sha256.Sum256(text))
}

// SignatureOf returns the annotation that says who has given a command. Its value is the command's own, a space
// and a user's name, so that it does not pass for a later command's. It is the client's word: anyone can write it.
func SignatureOf(command string) string { return "by." + command }

// Signer returns the user who is said to have given a command, or "".
func Signer(annotations map[string]string, command string) string {
	if user, signed := strings.CutPrefix(annotations[SignatureOf(command)], annotations[command]+" "); signed && annotations[command] != "" {
		return user
	}
	return ""
}
