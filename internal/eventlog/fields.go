package eventlog

import (
	"bytes"
	"math"
)

// fields visits the keys of a line of JSON in order, at any depth, without building anything.
// It reads the events that make up the bulk of a log, whose keys of interest are unambiguous without their path.
type fields struct {
	line []byte
	at   int
}

// next moves to the next key's value, and gives the key, or nil at the end.
func (f *fields) next() []byte {
	line := f.line
	for at := f.at; at < len(line); at++ {
		if line[at] != '"' {
			continue
		}
		start := at + 1
		at = start + bytes.IndexByte(line[start:], '"')
		if at < start || line[at-1] == '\\' { // rare, and a call for each key would cost a tenth of the reading
			at = closingQuote(line, start)
		}
		if at+1 < len(line) && line[at+1] == ':' {
			f.at = at + 2
			return line[start:at]
		}
	}
	f.at = len(line)
	return nil
}

// closingQuote gives the end of the string whose text begins at start, or the line's length if it has none.
func closingQuote(line []byte, start int) int {
	for end := start; ; end++ {
		n := bytes.IndexByte(line[end:], '"')
		if n < 0 {
			return len(line)
		}
		end += n
		slashes := 0
		for line[end-1-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return end
		}
	}
}

// peek moves past spaces and gives the next byte, or 0 at the end.
func (f *fields) peek() byte {
	for ; f.at < len(f.line); f.at++ {
		if c := f.line[f.at]; c != ' ' {
			return c
		}
	}
	return 0
}

// text gives the value, with its escapes, if it is a string.
func (f *fields) text() []byte {
	if f.peek() != '"' {
		return nil
	}
	start := f.at + 1
	end := closingQuote(f.line, start)
	f.at = min(end+1, len(f.line))
	return f.line[start:end]
}

// count gives the value if it is a whole number, and otherwise 0. Spark writes -1 for unknown.
func (f *fields) count() int64 {
	f.peek()
	var n int64
	at := f.at
	for ; at < len(f.line) && f.line[at]-'0' <= 9; at++ {
		if n >= math.MaxInt64/100 {
			return 0
		}
		n = n*10 + int64(f.line[at]-'0')
	}
	f.at = at
	return n
}

// skipTo moves to the first closing bracket that a key follows, which is the end of the present value if that
// holds no other of its kind. Stopping early is harmless, and one search is far quicker than visiting each key.
func (f *fields) skipTo(bracket byte) {
	for {
		n := bytes.IndexByte(f.line[f.at:], bracket)
		if n < 0 {
			f.at = len(f.line)
			return
		}
		f.at += n + 1
		for c := f.peek(); c == '}' || c == ']' || c == ',' || c == '{'; c = f.peek() {
			f.at++
		}
		// No string holds a bare quote, and none is followed by a letter, so this is not inside one.
		if rest := f.line[f.at:]; len(rest) > 1 && rest[0] == '"' && (rest[1]|0x20)-'a' < 26 {
			return
		}
	}
}
