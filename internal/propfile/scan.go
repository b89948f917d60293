package propfile

import (
	"errors"
	"iter"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"

	"github.com/magiconair/properties"
)

const blanks = " \t\f"

// logicalLine is an entry with its continued lines joined.
type logicalLine struct {
	indent, text       string
	number, start, end int
	afterBOM           bool
}

// logicalLines skips comments and blank lines. A comment cannot be continued.
func logicalLines(text string) iter.Seq[logicalLine] {
	return func(yield func(logicalLine) bool) {
		var (
			line   logicalLine
			joined strings.Builder
		)
		offset := len(text) - len(strings.TrimPrefix(text, BOM))
		for number := 1; offset < len(text); number++ {
			end, next := LineEnd(text, offset)
			part := strings.TrimLeft(text[offset:end], blanks)
			if joined.Len() == 0 {
				line = logicalLine{indent: text[offset : end-len(part)], number: number, start: offset, afterBOM: number == 1 && offset > 0}
				if part != "" && (part[0] == '#' || part[0] == '!') {
					part = ""
				}
			}
			continued := (len(part)-len(strings.TrimRight(part, `\`)))%2 == 1
			if continued {
				part = part[:len(part)-1]
			}
			joined.WriteString(part)
			offset = next
			if joined.Len() == 0 || continued && next < len(text) {
				continue
			}
			line.text, line.end = joined.String(), end
			joined.Reset()
			if !yield(line) {
				return
			}
		}
	}
}

// LineEnd gives where the line that holds offset ends, and where the next starts. LF, CRLF and CR all end a line.
func LineEnd(text string, offset int) (end, next int) {
	length := strings.IndexAny(text[offset:], "\r\n")
	if length < 0 {
		return len(text), len(text)
	}
	end = offset + length
	if strings.HasPrefix(text[end:], "\r\n") {
		return end, end + 2
	}
	return end, end + 1
}

// decode splits a logical line at its separator.
func decode(line string) (key, value, head string, err error) {
	keyEnd := 0
	for keyEnd < len(line) && strings.IndexByte(blanks+"=:", line[keyEnd]) < 0 {
		if line[keyEnd] == '\\' {
			keyEnd++
		}
		keyEnd++
	}
	rest := strings.TrimLeft(line[keyEnd:], blanks)
	if rest != "" && (rest[0] == '=' || rest[0] == ':') {
		rest = strings.TrimLeft(rest[1:], blanks)
	}
	if key, err = unescape(line[:keyEnd]); err != nil {
		return "", "", "", err
	}
	value, err = unescape(rest)
	return key, value, line[:len(line)-len(rest)], err
}

func unescape(text string) (string, error) {
	if !strings.Contains(text, `\`) {
		return text, nil
	}
	loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	decoded, err := loader.LoadBytes([]byte("text=" + joinSurrogates(text)))
	if err != nil {
		return "", errors.New(`\u must be followed by four hex digits: write a plain backslash as \\`)
	}
	return decoded.GetString("text", ""), nil
}

var surrogatePair = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\\\\|\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}`)
})

// joinSurrogates spells out characters that Java escapes in two halves, which the library would decode apart.
func joinSurrogates(text string) string {
	return surrogatePair().ReplaceAllStringFunc(text, func(match string) string {
		if match == `\\` {
			return match
		}
		halves, _ := strconv.ParseUint(match[2:6]+match[8:], 16, 32)
		return string(utf16.DecodeRune(rune(halves>>16), rune(halves&0xffff)))
	})
}
