package evalset

import (
	"fmt"

	"trigger-probe/internal/datafile"
	"trigger-probe/internal/importer"
)

// Limits, far above any set that could be paid for.
const (
	MaxFileBytes  = datafile.MaxBytes
	MaxQueryBytes = importer.MaxQueryBytes
	MaxCases      = datafile.MaxCases // in one file

	MaxHistoryBytes    = 2 << 20  // of one case, counting only what is kept
	MaxTranscriptBytes = 64 << 20 // of one history_file
	MaxFixtureBytes    = 32 << 20 // of one case's files
	MaxFixtureFiles    = 2_000    // of one case
)

// These bound what all the sets of one call read from disk.
const (
	maxTotalBytes = 256 << 20
	maxTotalFiles = 1_000_000
)

// limitError says that a case's history or files are over a limit.
type limitError string

func (e limitError) Error() string { return string(e) }

var (
	errLongHistory    = newLimitError("its history is over the limit of %d MiB", MaxHistoryBytes>>20)
	errLongTranscript = newLimitError("its history_file is over the limit of %d MiB", MaxTranscriptBytes>>20)
	errLargeFixture   = newLimitError("its files are over the limit of %d MiB", MaxFixtureBytes>>20)
	errManyFiles      = newLimitError("its files are over the limit of %d files and directories", MaxFixtureFiles)
	errLargeTotal     = newLimitError("with it, the files of all cases are over the limit of %d MiB", maxTotalBytes>>20)
	errManyInTotal    = newLimitError("with it, the files of all cases are over the limit of %d files", maxTotalFiles)
)

func newLimitError(format string, limit int) error { return limitError(fmt.Sprintf(format, limit)) }
