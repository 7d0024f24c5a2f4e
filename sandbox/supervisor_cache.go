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

// A cached supervisor is named SOURCE-OS-ARCH-CHECKSUM, so that one atomic rename stores both it and its checksum.
const supervisorNameParts = 4

func supervisorCacheDir() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fault.Fail("no folder for the supervisor: %w", err).WithHint("set HOME or XDG_CACHE_HOME")
	}
	return filepath.Join(cache, "mutbox", "supervisor"), nil
}

func cachedSupervisors(dir, prefix string) (paths []string) {
	for _, file := range cachedFiles(dir) {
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

// DiscardDamagedSupervisors removes the cached supervisors whose checksum is wrong, so that they are made again.
// It ignores a missing cache folder, which SupervisorBinary reports.
func DiscardDamagedSupervisors(notice func(string)) {
	dir, _ := supervisorCacheDir()
	for _, path := range slices.DeleteFunc(cachedSupervisors(dir, supervisorDigest()+"-"), isIntact) {
		if err := os.RemoveAll(path); err != nil {
			notice(fmt.Sprintf("the cached supervisor is damaged, and cannot be removed: %v", err))
		} else {
			notice("the cached supervisor was damaged, so it is made again")
		}
	}
}
