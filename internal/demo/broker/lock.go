package broker

import (
	"errors"
	"fmt"
	"os"
	"syscall"
)

// lockDataDir makes the folder and keeps a second broker out of it, since two
// would overwrite each other's logs. The lock dies with the process.
func lockDataDir(path string) (unlock func(), err error) {
	if err := os.MkdirAll(path, 0o750); err != nil {
		return nil, fmt.Errorf("making the broker's data folder: %w", err)
	}
	dir, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("opening the broker's data folder: %w", err)
	}
	unlock = func() { _ = dir.Close() }

	if err := syscall.Flock(int(dir.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		unlock()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, fmt.Errorf("data folder %s is in use by another broker", path)
		}
		return nil, fmt.Errorf("locking data folder %s: %w", path, err)
	}
	return unlock, nil
}
