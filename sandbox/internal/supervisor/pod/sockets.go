package pod

import (
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"syscall"
	"time"

	"mutbox/sandbox/internal/wire"
)

// This file does without package net, which would add to the program that is sent to each pod.

// connectPatience is how long the other container may take to start the program.
const connectPatience = time.Minute

func listener(family int, address syscall.Sockaddr) (int, error) {
	fd, err := syscall.Socket(family, syscall.SOCK_STREAM, 0)
	if err == nil {
		err = syscall.Bind(fd, address)
	}
	if err == nil {
		err = syscall.Listen(fd, syscall.SOMAXCONN)
	}
	return fd, err
}

// acceptOne ends the process if nobody comes, so that a pod does not outlive a host that was killed.
func acceptOne(name string) (*os.File, error) {
	defer time.AfterFunc(wire.PodPatience, func() { os.Exit(1) }).Stop()
	waiting, err := listener(syscall.AF_UNIX, &syscall.SockaddrUnix{Name: name})
	if err != nil {
		return nil, fmt.Errorf("listening on %s: %w", name, err)
	}
	defer func() { _ = syscall.Close(waiting) }()
	fd, _, err := syscall.Accept(waiting)
	if err != nil {
		return nil, fmt.Errorf("accepting on %s: %w", name, err)
	}
	return os.NewFile(uintptr(fd), name), nil
}

func connectWhenReady(name string) (*os.File, error) {
	for deadline := time.Now().Add(connectPatience); ; time.Sleep(10 * time.Millisecond) {
		fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
		if err != nil {
			return nil, err
		}
		if err = syscall.Connect(fd, &syscall.SockaddrUnix{Name: name}); err == nil {
			return os.NewFile(uintptr(fd), name), nil
		}
		if _ = syscall.Close(fd); time.Now().After(deadline) {
			return nil, fmt.Errorf("connecting to %s: %w", name, err)
		}
	}
}

func witnessAddress(text string) (family int, _ syscall.Sockaddr, err error) {
	ip, err := netip.ParseAddr(text)
	if ip.Is4() {
		return syscall.AF_INET, &syscall.SockaddrInet4{Addr: ip.As4(), Port: wire.WitnessPort}, nil
	}
	return syscall.AF_INET6, &syscall.SockaddrInet6{Addr: ip.As16(), Port: wire.WitnessPort}, err
}

// listen takes the pod's own address.
func listen(args []string) error {
	if len(args) != 1 {
		return errors.New("it takes an address")
	}
	family, address, err := witnessAddress(args[0])
	if err != nil {
		return err
	}
	lifeline, err := connectWhenReady(linkSocket)
	if err != nil {
		return err
	}
	defer func() { _ = lifeline.Close() }()
	waiting, err := listener(family, address)
	if err != nil {
		return err
	}
	go func() {
		for {
			if fd, _, err := syscall.Accept(waiting); err == nil {
				_ = syscall.Close(fd)
			}
		}
	}()
	fmt.Println()
	return pass(io.Discard, os.Stdin)
}

func dial(args []string) error {
	if len(args) != 2 {
		return errors.New("it takes an address and a duration")
	}
	family, address, badAddress := witnessAddress(args[0])
	patience, badDuration := time.ParseDuration(args[1])
	fd, err := syscall.Socket(family, syscall.SOCK_STREAM, 0)
	if err := errors.Join(badAddress, badDuration, err); err != nil {
		return err
	}
	connected := make(chan bool, 1)
	go func() { connected <- syscall.Connect(fd, address) == nil }()
	answer := wire.Blocked
	select {
	case reached := <-connected:
		if reached {
			answer = wire.Reached
		}
	case <-time.After(patience):
	}
	_, err = fmt.Println(answer)
	return err
}
