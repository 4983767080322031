package cluster

import (
	"fmt"
	"net"
)

// freePorts returns n different loopback ports that were free a moment ago.
func freePorts(n int) ([]int, error) {
	if n == 0 {
		return nil, nil
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, fmt.Errorf("find a free port: %w", err)
	}
	// Held while the others are chosen, so that they differ.
	defer listener.Close()
	others, err := freePorts(n - 1)
	return append(others, listener.Addr().(*net.TCPAddr).Port), err
}

func loopback(port int) string {
	return fmt.Sprintf("127.0.0.1:%d", port)
}

// FreeAddress returns a loopback address that nothing listens on.
func FreeAddress() (string, error) {
	ports, err := freePorts(1)
	if err != nil {
		return "", err
	}
	return loopback(ports[0]), nil
}
