package confine

import (
	"bufio"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/netip"
	"os"
	"slices"
	"strings"
)

// portListeners returns the inodes of the sockets that would get what is sent to an address by "tcp" or "udp".
func portListeners(protocol string, to netip.AddrPort) ([]string, error) {
	// An IPv6 socket may serve IPv4 too, unless there is an IPv4 socket.
	tables := []string{protocol + "6"}
	if to.Addr().Is4() {
		tables = []string{protocol, protocol + "6"}
	}
	for _, name := range tables {
		table, err := os.Open("/proc/net/" + name)
		if errors.Is(err, fs.ErrNotExist) && name != protocol {
			continue // the kernel has no IPv6
		} else if err != nil {
			return nil, err
		}
		inodes, err := listenersIn(table, protocol == "tcp", to)
		if err = errors.Join(err, table.Close()); err != nil || len(inodes) > 0 {
			return inodes, err
		}
	}
	return nil, nil
}

// listenersIn reads a table such as /proc/net/tcp.
func listenersIn(table io.Reader, isTCP bool, to netip.AddrPort) (inodes []string, err error) {
	const local, state, inode, listening = 1, 3, 9, "0A"
	port := fmt.Sprintf(":%04X", to.Port())
	rows := bufio.NewScanner(table)
	for rows.Scan(); rows.Scan(); {
		fields := strings.Fields(rows.Text())
		// TCP's listeners come before its connections, of which there may be very many.
		if len(fields) <= inode || isTCP && fields[state] != listening {
			break
		}
		if digits, samePort := strings.CutSuffix(fields[local], port); samePort {
			if address := parseAddress(digits); address.IsUnspecified() || address == to.Addr() {
				inodes = append(inodes, fields[inode])
			}
		}
	}
	return inodes, rows.Err()
}

// parseAddress reads an address that the kernel has printed as 32-bit numbers.
func parseAddress(digits string) netip.Addr {
	raw, _ := hex.DecodeString(digits) // anything else gives no valid address
	for word := range slices.Chunk(raw[:len(raw)&^3], 4) {
		binary.NativeEndian.PutUint32(word, binary.BigEndian.Uint32(word))
	}
	address, _ := netip.AddrFromSlice(raw)
	return address.Unmap()
}

// abstractListeners returns the inodes of the Unix sockets with a name, in which each zero byte is spelled "@".
func abstractListeners(name string) (inodes []string, err error) {
	const inode = 6
	table, err := os.ReadFile("/proc/net/unix")
	for row := range strings.Lines(string(table)) {
		if rest, named := strings.CutSuffix(row, " "+name+"\n"); named {
			if fields := strings.Fields(rest); len(fields) == inode+1 {
				inodes = append(inodes, fields[inode])
			}
		}
	}
	return inodes, err
}
