//go:build !linux

package cluster

import "syscall"

// dieWithParent has no parent-death signal to use here. The child stays in the parent's process group,
// so that at least Ctrl-C reaches it.
func dieWithParent() *syscall.SysProcAttr {
	return nil
}
