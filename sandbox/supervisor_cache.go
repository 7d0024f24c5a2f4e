package sandbox

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mutbox/internal/fault"
)

// A cached supervisor is named SOURCE-OS-ARCH-CHECKSUM, so that one rename stores it with the means to check it.
const supervisorNameParts = 4

func supervisorCacheDir() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fault.Fail("no folder for the supervisor: %w", err).WithHint("set HOME or XDG_CACHE_HOME")
	}
	return filepath.Join(cache, "mutbox", "supervisor"), nil
}

func cachedSupervisors(dir, prefix string) (paths []string) {
	listed, _ := os.ReadDir(dir) // a missing folder holds none
	for _, file := range listed {
		if strings.HasPrefix(file.Name(), prefix) && strings.Count(file.Name(), "-") == supervisorNameParts-1 {
			paths = append(paths, filepath.Join(dir, file.Name()))
		}
	}
	return paths
}

func checksumOf(path string) (string, error) {
	content, err := os.ReadFile(path)
	sum := sha256.Sum256(content)
	return fmt.Sprintf("%x", sum[:12]), err
}

func isIntact(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Mode()&0o100 == 0 {
		return false
	}
	checksum, err := checksumOf(path)
	return err == nil && strings.HasSuffix(path, "-"+checksum)
}

// discardDamagedSupervisors leaves its errors to supervisorBinary, which meets them too.
func discardDamagedSupervisors(notice func(string)) {
	digest, _ := supervisorDigest()
	dir, _ := supervisorCacheDir()
	for _, path := range slices.DeleteFunc(cachedSupervisors(dir, digest+"-"), isIntact) {
		if err := os.RemoveAll(path); err != nil {
			notice(fmt.Sprintf("the cached supervisor is damaged, and cannot be removed: %v", err))
		} else {
			notice("the cached supervisor was damaged, so it is made again")
		}
	}
}
