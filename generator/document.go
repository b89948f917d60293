package generator

import (
	"fmt"
	"strings"
	"unicode"

	"sparkfit/internal/propfile"
	"sparkfit/internal/spark"
)

// notePrefix starts the comments that sparkfit owns, and so keeps up to date.
const notePrefix = "# sparkfit: "

// document copies a file entry by entry, in order, changing some on the way.
type document struct {
	old  string
	done int // how much of old has been dealt with
	eol  string
	out  strings.Builder
}

func newDocument(old string) *document {
	d := &document{old: old, eol: "\n"}
	// New lines end as the last one does: after a final CR, an LF would not start another.
	if end := strings.LastIndexAny(old, "\r\n"); end >= 0 {
		if d.eol = old[end : end+1]; strings.HasSuffix(old[:end+1], "\r\n") {
			d.eol = "\r\n"
		}
	}
	if strings.HasPrefix(old, propfile.BOM) {
		d.copyTo(len(propfile.BOM))
	}
	return d
}

func (d *document) copyTo(offset int) {
	d.out.WriteString(d.old[d.done:offset])
	d.done = offset
}

// reach copies up to an entry, leaving out sparkfit's notes right above it, and reports whether there were any.
func (d *document) reach(entry propfile.Entry) bool {
	notes := d.done
	for at := d.done; at < entry.Start; {
		_, next := propfile.LineEnd(d.old, at)
		if !strings.HasPrefix(d.old[at:], notePrefix) {
			notes = next
		}
		at = next
	}
	d.copyTo(notes)
	d.done = entry.Start
	return notes < entry.Start
}

func (d *document) keep(entry propfile.Entry) { d.copyTo(entry.End) }

func (d *document) remove(entry propfile.Entry) {
	d.reach(entry)
	_, d.done = propfile.LineEnd(d.old, entry.End)
}

func (d *document) commentOut(entry propfile.Entry) {
	d.reach(entry)
	for d.done < entry.End {
		_, next := propfile.LineEnd(d.old, d.done)
		d.out.WriteString("# superseded: ")
		d.copyTo(min(next, entry.End))
	}
}

func (d *document) set(entry propfile.Entry, v Value) {
	if d.reach(entry) {
		d.note(v.Reason)
	}
	if sameValue(entry.Value, v.Value) {
		d.keep(entry)
		return
	}
	d.out.WriteString(entry.Head)
	if !strings.ContainsAny(entry.Head[len(entry.Head)-1:], " \t\f=:") {
		d.out.WriteByte(' ')
	}
	d.out.WriteString(escape(v.Value))
	d.done = entry.End
}

// finish copies the rest and adds new settings after it.
func (d *document) finish(values []Value) string {
	d.copyTo(len(d.old))
	if text := strings.TrimPrefix(d.out.String(), propfile.BOM); len(values) > 0 && text != "" {
		if !strings.ContainsAny(text[len(text)-1:], "\r\n") {
			d.out.WriteString(d.eol)
		}
		d.out.WriteString(d.eol) // also ends a last line that asks to be continued
	}
	for i, v := range values {
		if i > 0 {
			d.out.WriteString(d.eol)
		}
		d.note(v.Reason)
		fmt.Fprintf(&d.out, "%s %s%s", v.Key, escape(v.Value), d.eol)
	}
	return d.out.String()
}

// note writes a comment. A reason may quote a queue's or a file's name, which must stay inside it.
func (d *document) note(text string) {
	for _, line := range strings.FieldsFunc(text, unicode.IsControl) {
		d.out.WriteString(notePrefix + line + d.eol)
	}
}

func escape(value string) string {
	value = strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`).Replace(value)
	if strings.IndexAny(value, "=:") == 0 {
		return `\` + value
	}
	return value
}

// sameValue takes 19g and 19456m for the same. A bare number is not: Spark reads some as bytes.
func sameValue(a, b string) bool {
	sizeA, errA := spark.ParseBytes(a)
	sizeB, errB := spark.ParseBytes(b)
	hasUnit := func(text string) bool { return strings.ContainsAny(text, "mgtMGT") && !strings.ContainsAny(text, "iI") }
	return a == b || errA == nil && errB == nil && hasUnit(a) && hasUnit(b) && sizeA == sizeB
}
