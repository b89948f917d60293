package eventlog

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/klauspost/compress/snappy"
	"github.com/pierrec/lz4/v4"
)

// Spark's lz4, snappy and lzf streams are in the block formats of Java libraries, not the codecs' standard ones.
const (
	lz4Magic    = "LZ4Block"
	snappyMagic = "\x82SNAPPY\x00"
	lzfMagic    = "ZV"
	maxBlock    = 32 << 20 // the most that lz4-java allows; Spark's default is 32 KB
)

var errBadBlock = errors.New("a compressed block is damaged")

// blocks reads a stream of blocks that are compressed one by one.
type blocks struct {
	source                io.Reader
	decode                func(*blocks) ([]byte, error)
	packed, plain, unread []byte
}

func (b *blocks) Read(p []byte) (n int, err error) {
	if len(b.unread) == 0 {
		if b.unread, err = b.decode(b); err != nil {
			return 0, err
		}
	}
	n = copy(p, b.unread)
	b.unread = b.unread[n:]
	return n, nil
}

// take gives the next n bytes of the source, valid until the next call.
func (b *blocks) take(n uint32) ([]byte, error) {
	if n > maxBlock {
		return nil, errBadBlock
	}
	b.packed = slices.Grow(b.packed[:0], int(n))[:n]
	_, err := io.ReadFull(b.source, b.packed)
	return b.packed, err
}

func (b *blocks) room(n int) []byte {
	b.plain = slices.Grow(b.plain[:0], n)[:n]
	return b.plain
}

// lz4Block reads the magic, a method, the packed and plain lengths, a checksum and the data.
func lz4Block(b *blocks) ([]byte, error) {
	const headerSize, uncompressed = 21, 0x10
	header, err := b.take(headerSize)
	if err != nil {
		return nil, err
	}
	method, size := header[8]&0xf0, binary.LittleEndian.Uint32(header[13:])
	if string(header[:8]) != lz4Magic || size > maxBlock {
		return nil, errBadBlock
	}
	data, err := b.take(binary.LittleEndian.Uint32(header[9:]))
	if err != nil || method == uncompressed {
		return data, err
	}
	if n, err := lz4.UncompressBlock(data, b.room(int(size))); err != nil || n != int(size) {
		return nil, errBadBlock
	}
	return b.plain, nil
}

// snappyBlock reads a length and the data, or the 16 bytes that start a stream.
func snappyBlock(b *blocks) ([]byte, error) {
	length, err := b.take(4)
	if err != nil {
		return nil, err
	}
	if string(length) == snappyMagic[:4] {
		_, err = b.take(12)
		return nil, err
	}
	data, err := b.take(binary.BigEndian.Uint32(length))
	if err != nil {
		return nil, err
	}
	size, err := snappy.DecodedLen(data)
	if err != nil || size > maxBlock {
		return nil, errBadBlock
	}
	if data, err = snappy.Decode(b.room(size), data); err != nil {
		return nil, errBadBlock
	}
	return data, nil
}

// lzfBlock reads the magic, whether the data is packed, its length and, if it is packed, its plain length.
func lzfBlock(b *blocks) ([]byte, error) {
	header, err := b.take(5)
	if err != nil {
		return nil, err
	}
	if string(header[:2]) != lzfMagic {
		return nil, errBadBlock
	}
	length := uint32(binary.BigEndian.Uint16(header[3:]))
	if header[2] == 0 {
		return b.take(length)
	}
	data, err := b.take(2 + length)
	if err != nil {
		return nil, err
	}
	return unlzf(b.room(int(binary.BigEndian.Uint16(data))), data[2:])
}

// unlzf fills plain from a series of literal runs and references to earlier output.
func unlzf(plain, data []byte) ([]byte, error) {
	const longestShortCopy = 7
	at := 0
	for len(data) >= 2 {
		length, low := int(data[0]>>5), int(data[0]&0x1f)
		data = data[1:]
		if length == 0 {
			if low >= len(data) || at+low >= len(plain) {
				return nil, errBadBlock
			}
			at += copy(plain[at:], data[:low+1])
			data = data[low+1:]
			continue
		}
		if length == longestShortCopy && len(data) >= 2 {
			length, data = length+int(data[0]), data[1:]
		}
		from, end := at-(low<<8|int(data[0]))-1, at+length+2
		if from < 0 || end > len(plain) {
			return nil, errBadBlock
		}
		for at < end { // the copy may overlap what it writes
			at += copy(plain[at:end], plain[from:at])
		}
		data = data[1:]
	}
	if len(data) > 0 || at < len(plain) {
		return nil, errBadBlock
	}
	return plain, nil
}
