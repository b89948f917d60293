package eventlog

import (
	"archive/zip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
)

// files is a file system that holds logs.
type files interface {
	Open(name string) (io.ReadCloser, error)
	Stat(name string) (fs.FileInfo, error)
	ReadDir(name string) ([]fs.FileInfo, error)
	Close() error
}

type localFiles struct{}

func (localFiles) Open(name string) (io.ReadCloser, error) { return os.Open(name) }
func (localFiles) Stat(name string) (fs.FileInfo, error)   { return os.Stat(name) }
func (localFiles) Close() error                            { return nil }

func (localFiles) ReadDir(name string) ([]fs.FileInfo, error) {
	entries, err := os.ReadDir(name)
	return describeAll(entries, func(entry fs.DirEntry) (fs.FileInfo, error) { return os.Stat(path.Join(name, entry.Name())) }), err
}

// describeAll leaves out what has gone since the listing, as a log does when Spark renames it,
// and pipes and devices, which might never end.
func describeAll(entries []fs.DirEntry, stat func(fs.DirEntry) (fs.FileInfo, error)) []fs.FileInfo {
	infos := make([]fs.FileInfo, 0, len(entries))
	for _, entry := range entries {
		if info, err := stat(entry); err == nil && (info.IsDir() || info.Mode().IsRegular()) {
			infos = append(infos, info)
		}
	}
	return infos
}

// zipFiles is a download from a History Server.
type zipFiles struct {
	io.Closer
	archive *zip.Reader
	size    int64
}

// unzip takes charge of the file.
func unzip(file *os.File) (*zipFiles, error) {
	z := &zipFiles{Closer: file}
	var err error
	if z.size, err = file.Seek(0, io.SeekEnd); err == nil {
		z.archive, err = zip.NewReader(file, z.size)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return z, nil
}

func (z *zipFiles) Open(name string) (io.ReadCloser, error) { return z.archive.Open(name) }
func (z *zipFiles) Stat(name string) (fs.FileInfo, error)   { return fs.Stat(z.archive, name) }

func (z *zipFiles) ReadDir(name string) ([]fs.FileInfo, error) {
	entries, err := fs.ReadDir(z.archive, name)
	return describeAll(entries, fs.DirEntry.Info), err
}
