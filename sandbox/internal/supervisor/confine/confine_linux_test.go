package confine

import (
	"errors"
	"net/netip"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func TestOnlyTheLoopbackCanBeReached(t *testing.T) {
	// Nothing is sent: the gate only decides.
	for _, address := range []string{"192.0.2.1", "2001:db8::1", "255.255.255.255", "224.0.0.1"} {
		if err := new(gate).checkPort(&call{}, netip.MustParseAddr(address), 80); !errors.Is(err, syscall.ENETUNREACH) {
			t.Errorf("%s: got %v", address, err)
		}
	}
}

func TestListenersAreFoundByAddressAndPort(t *testing.T) {
	row := func(local, state, inode string) string {
		return "  0: " + local + " 00000000:0000 " + state + " 00000000:00000000 00:00000000 00000000  0  0 " + inode + " 1\n"
	}
	table := "  sl  local_address rem_address   st\n" +
		row("0100007F:0050", "0A", "1") + row("3500007F:0050", "0A", "2") + row("00000000:0051", "0A", "3") +
		row("00000000000000000000000001000000:0050", "0A", "4") + row("0000000000000000FFFF00000100007F:0052", "0A", "5") +
		row("0100007F:0053", "01", "6")
	for to, want := range map[string][]string{
		"127.0.0.1:80": {"1"}, "127.0.0.53:80": {"2"}, "127.0.0.2:80": nil, "127.0.0.9:81": {"3"},
		"[::1]:80": {"4"}, "127.0.0.1:82": {"5"}, "127.0.0.1:83": nil,
	} {
		if got, err := listenersIn(strings.NewReader(table), true, netip.MustParseAddrPort(to)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v", to, got, err)
		}
	}
}

func TestMountPointsAreUnescaped(t *testing.T) {
	got := mountPoints("1 0 8:1 / / rw - ext4 /dev/a rw\n2 1 0:5 / /my\\040disk/a\\134040 rw - tmpfs t rw\n")
	if want := []string{"/", `/my disk/a\040`}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAFolderHoldsNoNeighbourWithALongerName(t *testing.T) {
	for name, want := range map[string]bool{"/box/tmp": true, "/box/tmp/a": true, "/box/tmp2": false, "/box": false} {
		if isInAny(name, []string{"/box/tmp"}) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}
