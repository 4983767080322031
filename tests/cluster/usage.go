package cluster

import (
	"github.com/prometheus/procfs"
)

// PeakMemory returns the most bytes that the operator has had resident. It needs Linux.
func (o *Operator) PeakMemory() (uint64, error) {
	process, err := procfs.NewProc(o.Pid())
	if err != nil {
		return 0, err
	}
	status, err := process.NewStatus()
	return status.VmHWM, err
}

// CPUSeconds returns the processor time that the operator has used. It needs Linux.
func (o *Operator) CPUSeconds() (float64, error) { return o.process.cpuSeconds() }

// APIServerCPUSeconds returns the processor time that the API server has used. It needs Linux.
func (c *Cluster) APIServerCPUSeconds() (float64, error) { return c.apiServer.cpuSeconds() }

func (p *process) cpuSeconds() (float64, error) {
	running, err := procfs.NewProc(p.cmd.Process.Pid)
	if err != nil {
		return 0, err
	}
	stat, err := running.Stat()
	return stat.CPUTime(), err
}
