package lab

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"
)

// Host is the only address that anything in the lab listens on.
const Host = "127.0.0.1"

// Server is a background process that never outlives the program that started it.
type Server struct {
	log      string
	process  *os.Process
	watchdog *exec.Cmd
	exited   chan struct{}
}

// StartServer starts cmd with its output in the file log, and waits until ready reports true.
func StartServer(cmd *exec.Cmd, log string, ready func() bool) (*Server, error) {
	out, err := os.Create(log)
	if err != nil {
		return nil, err
	}
	defer out.Close()
	cmd.Stdout, cmd.Stderr = out, out
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	s := &Server{log: log, process: cmd.Process, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait()
		close(s.exited)
	}()
	if err = s.startWatchdog(); err == nil {
		err = s.await(ready)
	}
	if err != nil {
		s.Stop()
		return nil, fmt.Errorf("%s: %w\n%s", cmd.Args[0], err, Tail(s.Log()))
	}
	return s, nil
}

// startWatchdog ends the server when a pipe from this program closes, as it
// does on a panic, a test's timeout or SIGKILL.
func (s *Server) startWatchdog() error {
	watchdog := exec.Command("sh", "-c", `read -r _; kill -TERM "-$0"`, strconv.Itoa(s.process.Pid))
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := watchdog.StdinPipe(); err != nil {
		return err
	}
	if err := watchdog.Start(); err != nil {
		return err
	}
	s.watchdog = watchdog
	return nil
}

func (s *Server) await(ready func() bool) error {
	deadline := time.After(3 * time.Minute)
	for !ready() {
		select {
		case <-s.exited:
			return errors.New("exited before it was ready")
		case <-deadline:
			return errors.New("not ready after 3 minutes")
		case <-time.After(50 * time.Millisecond):
		}
	}
	return nil
}

// Stop ends the server and its process group. It may be called again.
func (s *Server) Stop() {
	if s.watchdog != nil {
		_ = s.watchdog.Process.Kill()
		_ = s.watchdog.Wait()
	}
	select {
	case <-s.exited:
		return
	default:
	}
	_ = syscall.Kill(-s.process.Pid, syscall.SIGTERM)
	select {
	case <-s.exited:
	case <-time.After(10 * time.Second):
		_ = syscall.Kill(-s.process.Pid, syscall.SIGKILL)
		<-s.exited
	}
}

// Log is what the server has printed so far.
func (s *Server) Log() string {
	text, _ := os.ReadFile(s.log)
	return string(text)
}

// FreeAddresses returns n distinct host:port pairs on loopback that nothing listens on.
func FreeAddresses(n int) ([]string, error) {
	addresses := make([]string, n)
	for i := range addresses {
		listener, err := net.Listen("tcp", Host+":0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		addresses[i] = listener.Addr().String()
	}
	return addresses, nil
}
