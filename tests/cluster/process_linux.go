package cluster

import "syscall"

// dieWithParent leaves no server behind when a test panics or times out. The child's own process group
// keeps Ctrl-C from it, so that the parent can stop things in order.
func dieWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
}
