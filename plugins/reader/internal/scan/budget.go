package scan

import "repoatlas/contracts/gen/readerv1"

// largestFile keeps one file's text, which decoding can triple, within a message.
const largestFile = 32 << 20

// A budget is what is left of the caller's limits.
type budget struct {
	maxFileBytes         int64
	filesLeft, bytesLeft int64
	bytesRead            int64

	outOfFiles, outOfBytes, metLargeFile bool
}

func newBudget(limits *readerv1.Budget) budget {
	return budget{
		maxFileBytes: min(limits.GetMaxFileBytes(), largestFile),
		filesLeft:    limits.GetMaxCandidateFiles(), bytesLeft: limits.GetMaxTotalBytes(),
	}
}

// charge refuses everything after the first thing that does not fit, so work stops at one point.
func (b *budget) charge(bytes int64) bool {
	if b.outOfBytes = b.outOfBytes || bytes > b.bytesLeft; b.outOfBytes {
		return false
	}
	b.bytesLeft -= bytes
	return true
}

// chargeGrowth settles a file that turned out larger than was charged for.
func (b *budget) chargeGrowth(charged, size int64) bool {
	return size <= charged || b.charge(size-charged)
}

func (b *budget) exhausted() (names []string) {
	if b.outOfFiles {
		names = append(names, "maxCandidateFiles")
	}
	if b.metLargeFile {
		names = append(names, "maxFileBytes")
	}
	if b.outOfBytes {
		names = append(names, "maxTotalBytes")
	}
	return names
}
