package interpreter

import (
	"os"
	"strings"
	"testing"

	"mutbox/internal/project"
)

func TestAnInstallPastALimitGetsANotice(t *testing.T) {
	h := newHost(t)
	site := h.venv("@/shop/.venv", managed)
	record := site + "/my_shop-1.0.dist-info/RECORD"
	h.write(record, "shop/__init__.py,,\nshop/_fast.so,,\n")
	h.write(site+"/shop/_fast.so", "")
	h.must(os.Truncate(h.at(site+"/shop/_fast.so"), maxBuiltSize+1))
	h.wantNotices(h.detect(), "pass 1 GiB")

	h.must(os.Truncate(h.at(record), project.MaxSettingsSize+1))
	h.wantNotices(h.detect(), "RECORD cannot be read")

	h.must(os.Remove(h.at(record)))
	h.write(site+"/many.pth", strings.Repeat("@/shop/src\n", maxEditables+1))
	h.wantNotices(h.detect(), "only the first 1000 editable paths")
}
