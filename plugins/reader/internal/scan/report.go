package scan

import (
	"bytes"
	"context"
	"crypto/sha256"
	"slices"

	"repoatlas/contracts/gen/readerv1"
	"repoatlas/plugins/reader/internal/decode"
	"repoatlas/plugins/reader/internal/source"
	"repoatlas/shared/redact"
)

const (
	filesPerStat    = 512
	firstBatchBytes = 32 << 10
	fullBatchBytes  = 512 << 10
	// unknownSize is what a file of unknown size is taken to add to a batch.
	unknownSize = 32 << 10
)

// report sends candidates in their order, in batches of bounded size.
func (s *scanner) report(ctx context.Context, candidates []candidate) error {
	for chunk := range slices.Chunk(candidates, filesPerStat) {
		files := s.describe(chunk)
		if err := s.stat(ctx, files); err != nil {
			return err
		}
		for len(files) > 0 {
			sent, err := s.sendBatch(ctx, files)
			if err != nil {
				return err
			}
			files = files[sent:]
		}
	}
	return nil
}

// describe gives each file the cause, if any, that its name and kind settle.
func (s *scanner) describe(candidates []candidate) []*source.File {
	files, described := make([]*source.File, len(candidates)), make([]source.File, len(candidates))
	for i, c := range candidates {
		file := &described[i]
		files[i], file.Path = file, c.path
		switch {
		case c.Kind == source.Link:
			file.Cause = source.SymbolicLink
		case c.Kind == source.Special:
			file.Cause = source.SpecialFile
		case s.policy.Sensitive(file.Path):
			file.Cause = sensitive
		case c.Metadata != nil:
			file.Metadata, file.Described = *c.Metadata, true
		}
	}
	return files
}

func (s *scanner) stat(ctx context.Context, files []*source.File) error {
	return s.Source.Stat(ctx, slices.DeleteFunc(withoutCause(files), func(file *source.File) bool { return file.Described }))
}

func withoutCause(files []*source.File) []*source.File {
	return slices.DeleteFunc(slices.Clone(files), func(file *source.File) bool { return file.Cause != "" })
}

// admit charges for a file, or gives it a cause. A reused file costs the same as one that is read,
// so that a second scan covers exactly what the first did.
func (s *scanner) admit(file *source.File, maxBytes int64) {
	switch {
	case file.Cause != "":
	case hasBinaryExtension(file.Path):
		file.Cause = source.Binary
	case file.Size > maxBytes:
		file.Cause = source.FileTooLarge
	case !s.budget.charge(file.Size):
		file.Cause = tooManyBytes
	}
}

// sendBatch sends as many of files as make one message, and returns their number.
func (s *scanner) sendBatch(ctx context.Context, files []*source.File) (int, error) {
	var replies, unreadReplies []*readerv1.File
	var unread []*source.File
	for weight := int64(0); len(replies) < len(files) && weight < s.batchBytes; {
		file, reply := files[len(replies)], &readerv1.File{}
		replies = append(replies, reply)
		if s.admit(file, s.budget.maxFileBytes); file.Cause != "" || s.reuse(file, reply) {
			continue
		}
		unread, unreadReplies = append(unread, file), append(unreadReplies, reply)
		if weight += file.Size; file.SizeUnknown {
			weight += unknownSize
		}
	}
	s.batchBytes = min(2*s.batchBytes, fullBatchBytes)

	err := s.read(ctx, unread, s.budget.maxFileBytes, decode.IsBinary, func(i int, data []byte) {
		s.digest(unread[i], data, unreadReplies[i])
	})
	if err != nil {
		return 0, err
	}
	for i := range replies {
		replies[i] = s.finish(files[i], replies[i])
	}
	return len(replies), s.send(&readerv1.ScanResponse{Files: replies})
}

// read reads admitted files, and settles the budget with what they turned out to hold.
func (s *scanner) read(ctx context.Context, files []*source.File, maxBytes int64, isBinary func([]byte) bool, done func(int, []byte)) error {
	if len(files) == 0 {
		return nil
	}
	charged := make([]int64, len(files))
	for i, file := range files {
		charged[i] = file.Size
	}
	if err := s.Source.Read(ctx, files, maxBytes, isBinary, done); err != nil {
		return err
	}
	for i, file := range files {
		if file.Cause != "" {
			continue
		}
		if s.budget.chargeGrowth(charged[i], file.Size) {
			s.budget.bytesRead += file.Size
		} else {
			file.Cause = tooManyBytes
		}
	}
	return nil
}

func (s *scanner) stamp(file *source.File) []byte {
	if file.Version == "" || file.SizeUnknown {
		return nil
	}
	return append(append(make([]byte, 0, len(s.stampPrefix)+len(file.Version)), s.stampPrefix...), file.Version...)
}

func (s *scanner) reuse(file *source.File, reply *readerv1.File) bool {
	known := s.known[file.Path]
	if s.request.GetValidateContent() || len(known.GetStamp()) == 0 || len(known.GetSha256()) == 0 ||
		!bytes.Equal(known.GetStamp(), s.stamp(file)) {
		return false
	}
	reply.State, reply.Sha256, reply.Stamp = readerv1.FileState_FILE_STATE_METADATA_REUSED, known.GetSha256(), known.GetStamp()
	return true
}

// digest runs on several goroutines, and so changes only its arguments.
func (s *scanner) digest(file *source.File, data []byte, reply *readerv1.File) {
	if decode.IsBinary(data) {
		file.Cause = source.Binary
		return
	}
	text, lines := redact.File(file.Path, decode.Text(data))
	sum := sha256.Sum256(text)
	reply.Sha256, reply.Stamp = sum[:], s.stamp(file)
	if bytes.Equal(s.known[file.Path].GetSha256(), reply.Sha256) {
		reply.State = readerv1.FileState_FILE_STATE_CONTENT_REUSED
		return
	}
	reply.State, reply.Text, reply.RedactedLines = readerv1.FileState_FILE_STATE_READ, text, lines
}

func (s *scanner) finish(file *source.File, reply *readerv1.File) *readerv1.File {
	if file.Cause != "" {
		reply = &readerv1.File{State: stateOf(file.Cause), Cause: string(file.Cause)}
		s.budget.metLargeFile = s.budget.metLargeFile || file.Cause == source.FileTooLarge
	}
	reply.Path, reply.Size = file.Path, file.Size
	return reply
}

func stateOf(cause source.Cause) readerv1.FileState {
	switch cause {
	case sensitive, source.Binary, source.SymbolicLink, source.SpecialFile:
		return readerv1.FileState_FILE_STATE_SAFETY_SKIPPED
	case source.FileTooLarge, tooManyBytes:
		return readerv1.FileState_FILE_STATE_BUDGET_EXHAUSTED
	default:
		return readerv1.FileState_FILE_STATE_READ_FAILED
	}
}
