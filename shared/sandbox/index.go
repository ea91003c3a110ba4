package sandbox

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"math/bits"
)

const gitlinkMode = 0o160000

var errBadIndex = errors.New("the Git index is damaged, or of an unknown version")

type indexEntry struct {
	path       string
	mode, size uint32
}

// An index is Git's list of tracked files. go-git's decoder refuses sparse, split and SHA-256 ones.
type index struct {
	entries []indexEntry
	// shared names the file that holds the rest of a split index, less the entries that deleted marks.
	shared  string
	deleted []byte
}

func parseIndex(data []byte, hashBytes int) (index, error) {
	const headerBytes = 12
	if len(data) < headerBytes+hashBytes || string(data[:4]) != "DIRC" {
		return index{}, errBadIndex
	}
	version, count := binary.BigEndian.Uint32(data[4:]), binary.BigEndian.Uint32(data[8:])
	if version < 2 || version > 4 {
		return index{}, errBadIndex
	}
	var parsed index
	var entry indexEntry
	data = data[headerBytes : len(data)-hashBytes]
	for range count {
		var ok bool
		if entry, data, ok = parseEntry(data, version, hashBytes, entry.path); !ok {
			return index{}, errBadIndex
		}
		parsed.entries = append(parsed.entries, entry)
	}
	for len(data) >= 8 {
		size := int(binary.BigEndian.Uint32(data[4:]))
		if size > len(data)-8 {
			return index{}, errBadIndex
		}
		if body := data[8 : 8+size]; string(data[:4]) == "link" && size >= hashBytes && len(bytes.Trim(body[:hashBytes], "\x00")) > 0 {
			parsed.shared, parsed.deleted = "sharedindex."+hex.EncodeToString(body[:hashBytes]), body[hashBytes:]
		}
		data = data[8+size:]
	}
	return parsed, nil
}

func parseEntry(data []byte, version uint32, hashBytes int, previous string) (entry indexEntry, rest []byte, ok bool) {
	const modeAt, sizeAt, hashAt, extendedFlag, maxPathBytes = 24, 36, 40, 0x40, 4096
	at := hashAt + hashBytes + 2
	if len(data) <= at {
		return entry, nil, false
	}
	entry.mode, entry.size = binary.BigEndian.Uint32(data[modeAt:]), binary.BigEndian.Uint32(data[sizeAt:])
	if data[at-2]&extendedFlag != 0 {
		at += 2
	}
	if version == 4 { // a path is the previous one, less some bytes, plus a new ending
		dropped := -1
		for more := true; more; at++ {
			if at >= len(data) || dropped > len(previous) {
				return entry, nil, false
			}
			dropped, more = (dropped+1)<<7|int(data[at]&0x7f), data[at]&0x80 != 0
		}
		if dropped > len(previous) {
			return entry, nil, false
		}
		entry.path = previous[:len(previous)-dropped]
	}
	length := bytes.IndexByte(data[min(at, len(data)):], 0)
	if length < 0 || len(entry.path)+length > maxPathBytes {
		return entry, nil, false
	}
	entry.path += string(data[at : at+length])
	end := at + length + 1
	if version < 4 {
		end = (end + 7) &^ 7
	}
	return entry, data[min(end, len(data)):], true
}

// merge adds the entries of the shared index. An entry that replaces one of those has no path.
func (x *index) merge(shared []indexEntry) {
	deleted := setBits(x.deleted, len(shared))
	for i, entry := range shared {
		if !deleted[i] {
			x.entries = append(x.entries, entry)
		}
	}
}

// setBits expands the first limit bits of an EWAH bitmap.
func setBits(bitmap []byte, limit int) map[int]bool {
	set := map[int]bool{}
	if len(bitmap) < 8 {
		return set
	}
	words := bitmap[8:min(len(bitmap), 8+8*int(binary.BigEndian.Uint32(bitmap[4:])))]
	for at, literals := 0, uint64(0); len(words) >= 8 && at < limit; words = words[8:] {
		word := binary.BigEndian.Uint64(words)
		if literals > 0 {
			for ; word != 0; word &= word - 1 {
				set[at+bits.TrailingZeros64(word)] = true
			}
			at, literals = at+64, literals-1
			continue
		}
		end := at + 64*int(uint32(word>>1))
		for ; word&1 == 1 && at < min(end, limit); at++ {
			set[at] = true
		}
		at, literals = end, word>>33
	}
	return set
}
