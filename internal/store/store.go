// Package store keeps what sparkfit remembers in the state folder.
package store

import (
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"sparkfit/internal/fault"
)

// Store is a state folder. Nothing is created until something is written.
type Store struct{ dir string }

// New names a state folder; "" is one that holds nothing and cannot be written.
func New(dir string) Store { return Store{dir} }

// Dir gives the state folder's path.
func (s Store) Dir() string { return s.dir }

func (s Store) path(name string) (string, error) {
	if s.dir == "" {
		return "", fault.New(fault.StateDir, "no state folder: HOME is not set")
	}
	return filepath.Join(s.dir, name), nil
}

func (s Store) read(name string) ([]byte, error) {
	path, err := s.path(name)
	if err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// write replaces a file whole, so that a reader or a kill never meets half of one.
func (s Store) write(name string, data []byte) error {
	path, err := s.path(name)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return fault.Wrap(fault.StateDir, err)
	}
	return fault.Wrap(fault.StateDir, renameio.WriteFile(path, data, 0o600, renameio.WithTempDir(filepath.Dir(path))))
}
