package eventlog

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
)

const (
	bufferSize = 128 << 10 // small enough to stay in the processor's cache
	// maxHeldLine is the longest line that is read. Longer ones, which only vast query plans make, are passed over.
	maxHeldLine = 32 << 20
	maxLine     = 256 << 20
)

var errLongLine = fmt.Errorf("a line is longer than %d MB, which no event is", maxLine>>20)

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// lines splits a stream. Unlike bufio.Scanner it can pass over a line that is too long to hold.
type lines struct {
	source     io.Reader
	buffer     []byte
	start, end int
	err        error
}

// next gives a line that is valid until the next call. Whole is false for one that the stream cuts short,
// and for the start of one that is too long. After the last line the error is io.EOF.
func (l *lines) next(ctx context.Context) (line []byte, whole bool, err error) {
	for searched := 0; ; l.fill(ctx) {
		held := l.buffer[l.start:l.end]
		n := bytes.IndexByte(held[searched:], '\n')
		switch {
		case n >= 0:
			l.start += searched + n + 1
			return held[:searched+n], true, nil
		case l.err != nil && (len(held) == 0 || !errors.Is(l.err, io.EOF)):
			return nil, false, l.err
		case l.err != nil:
			l.start = l.end
			return held, false, nil
		case len(held) >= maxHeldLine:
			const enoughToName = 256
			return bytes.Clone(held[:enoughToName]), false, l.passOver(ctx)
		}
		searched = len(held)
	}
}

func (l *lines) passOver(ctx context.Context) error {
	for length := 0; l.err == nil; l.fill(ctx) {
		if n := bytes.IndexByte(l.buffer[l.start:l.end], '\n'); n >= 0 {
			l.start += n + 1
			return nil
		}
		if length += l.end - l.start; length > maxLine {
			return errLongLine
		}
		l.start = l.end
	}
	return nil
}

func (l *lines) fill(ctx context.Context) {
	if l.err = ctx.Err(); l.err != nil {
		return
	}
	if l.start > 0 {
		l.start, l.end = 0, copy(l.buffer, l.buffer[l.start:l.end])
	}
	if l.end == len(l.buffer) {
		l.buffer = append(make([]byte, 0, 4*l.end), l.buffer...)[:4*l.end]
	}
	var n int
	n, l.err = l.source.Read(l.buffer[l.end:min(len(l.buffer), l.end+bufferSize)])
	l.end += n
	if errors.Is(l.err, io.ErrUnexpectedEOF) { // a compressed log that is still being written ends in mid-block
		l.err = io.EOF
	}
}
