package confine

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"net/netip"
	"os"
	"slices"
	"strings"
	"syscall"
)

// Jobs behind a fence use the machine's loopback. They may reach only the sockets there that they hold themselves.

var networkRules = map[uint32]rule{
	syscall.SYS_CONNECT: {decide: reaches(1)},
	syscall.SYS_SENDTO:  {decide: reaches(4), argument: 5, mask: math.MaxUint32},
	syscall.SYS_SENDMSG: {decide: func(g *gate, c *call) answer { return g.sendMessages(c, 1) }},
	sysSendmmsg:         {decide: func(g *gate, c *call) answer { return g.sendMessages(c, c.arguments[2]) }},
}

// accountServices tell the C library a user's name, where accounts are not in /etc/passwd.
var accountServices = []string{"/var/lib/sss/pipes/nss", "/run/systemd/userdb"}

// A heldSocket is a descriptor's path in /proc, and what that link reads while the socket is open.
type heldSocket struct{ descriptor, link string }

// reaches decides on a call that has an address in one argument, and its length in the next.
func reaches(addressAt int) func(*gate, *call) answer {
	return func(g *gate, c *call) answer {
		if err := g.checkAddress(c, c.arguments[addressAt], uint32(c.arguments[addressAt+1])); err != nil {
			return outcome(err)
		}
		return proceed
	}
}

func (g *gate) sendMessages(c *call, count uint64) answer {
	// Each header starts with an address and its length. The kernel takes no more than mostMessages.
	const headerSize, lengthAt, mostMessages = 64, 8, 1024
	headers, err := c.read(c.arguments[1], int(min(count, mostMessages))*headerSize)
	for header := range slices.Chunk(headers, headerSize) {
		if err == nil && len(header) >= lengthAt+4 {
			err = g.checkAddress(c, binary.NativeEndian.Uint64(header), binary.NativeEndian.Uint32(header[lengthAt:]))
		}
	}
	if err != nil {
		return outcome(err)
	}
	return proceed
}

// checkAddress reads a struct sockaddr, and returns the error that a network of the box's own would give.
func (g *gate) checkAddress(c *call, pointer uint64, length uint32) error {
	const familySize, longest = 2, 128
	if pointer == 0 || length <= familySize {
		return nil
	}
	raw, err := c.read(pointer, int(min(length, longest)))
	if err != nil {
		return err
	}
	padded := append(slices.Clone(raw), make([]byte, longest)...)
	port := binary.BigEndian.Uint16(padded[familySize:])
	switch binary.NativeEndian.Uint16(padded) {
	case syscall.AF_UNSPEC, syscall.AF_NETLINK:
		return nil
	case syscall.AF_INET:
		return g.checkPort(c, netip.AddrFrom4([4]byte(padded[4:])), port)
	case syscall.AF_INET6:
		return g.checkPort(c, netip.AddrFrom16([16]byte(padded[8:])).Unmap(), port)
	case syscall.AF_UNIX:
		if name, _, _ := bytes.Cut(padded[familySize:], []byte{0}); len(name) > 0 {
			return g.checkSocketFile(c, string(name))
		}
		name := strings.ReplaceAll(string(padded[familySize:max(len(raw), familySize)]), "\x00", "@")
		return g.checkOwner(c, name, func() ([]string, error) { return abstractListeners(name) })
	}
	return syscall.ENETUNREACH
}

func (g *gate) checkSocketFile(c *call, name string) error {
	name, err := c.resolve(workingFolder, name, true)
	if err == nil && !isInAny(name, slices.Concat(g.Writable, g.Shared, accountServices)) {
		return syscall.ECONNREFUSED
	}
	return err
}

func (g *gate) checkPort(c *call, address netip.Addr, port uint16) error {
	switch {
	case address == netip.IPv4Unspecified():
		address = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	case address == netip.IPv6Unspecified():
		address = netip.IPv6Loopback()
	case !address.IsLoopback():
		return syscall.ENETUNREACH
	}
	protocol, name := "tcp", make([]byte, 32)
	if _, err := syscall.Getxattr(c.proc("fd/%d", c.integer(0)), "system.sockprotoname", name); err != nil {
		return syscall.ENOTSOCK
	} else if bytes.HasPrefix(name, []byte("UDP")) {
		protocol = "udp"
	}
	to := netip.AddrPortFrom(address, port)
	return g.checkOwner(c, protocol+to.String(), func() ([]string, error) { return portListeners(protocol, to) })
}

// checkOwner refuses an address at which only processes outside the box listen. listeners gives the inodes of the sockets there.
func (g *gate) checkOwner(c *call, address string, listeners func() ([]string, error)) error {
	if held, known := g.ownSockets[address]; known {
		if link, _ := os.Readlink(held.descriptor); link == held.link {
			return nil
		}
		delete(g.ownSockets, address)
	}
	inodes, err := listeners()
	if err != nil || len(inodes) == 0 {
		return err
	}
	holdsOne := func(pid int) bool {
		folder := fmt.Sprintf("/proc/%d/fd/", pid)
		descriptors, _ := os.ReadDir(folder) // the process may have ended
		for _, descriptor := range descriptors {
			link, _ := os.Readlink(folder + descriptor.Name())
			if inode, isSocket := strings.CutPrefix(link, "socket:["); isSocket && slices.Contains(inodes, strings.TrimSuffix(inode, "]")) {
				g.ownSockets[address] = heldSocket{folder + descriptor.Name(), link}
				return true
			}
		}
		return false
	}
	if !g.anyJob(c, holdsOne) {
		return syscall.ECONNREFUSED
	}
	return nil
}
