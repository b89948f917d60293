package lab

import "path/filepath"

// Conda returns a prefix that holds these packages from conda-forge. It needs micromamba on PATH.
func Conda(packages ...string) (string, error) {
	dir, err := Cached("conda-"+Digest(packages...), func(dir string) error {
		return Tool("micromamba", append([]string{"create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix", filepath.Join(dir, "env")}, packages...)...)
	})
	return filepath.Join(dir, "env"), err
}
