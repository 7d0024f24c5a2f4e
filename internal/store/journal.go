package store

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"mutbox/internal/fault"
)

const (
	// MaxJournalLine bounds one record.
	MaxJournalLine = 1 << 20
	// MaxJournalSize bounds a journal that is read back.
	MaxJournalSize = 1 << 30

	journalFile    = "journal"
	journalVersion = 1
	// finishMark is no JSON, so no record can be taken for it.
	finishMark   = "finished"
	checksumSize = len("01234567 ")
)

// A Journal is the file to which a run appends each record as it arrives.
// Each line is a checksum and a payload: first a header, then records as JSON, and last the finish mark.
type Journal[T any] struct {
	mutex sync.Mutex
	file  *os.File
	size  int64
}

// OpenJournal opens the journal of a locked store. With resume, it returns the records that an unfinished run
// with the same key left. Otherwise it starts afresh. The notice says why any earlier records are not used.
func OpenJournal[T any](s *Store, key string, resume bool) (j *Journal[T], earlier []T, notice string, err error) {
	header := fmt.Appendf(nil, "mutbox journal %d %x", journalVersion, sha256.Sum256([]byte(key)))
	var kept journalContent[T]
	if resume {
		kept, notice = readEarlier[T](s, header)
	}
	if kept.size == 0 {
		line := frame(header)
		if err := s.WriteFile(journalFile, line); err != nil {
			return nil, nil, "", err
		}
		kept.size = int64(len(line))
	}
	file, err := s.openRegular(journalFile, os.O_WRONLY|os.O_APPEND)
	if err != nil {
		return nil, nil, "", writeFailure(s.path(journalFile), err)
	}
	if err := file.Truncate(kept.size); err != nil {
		return nil, nil, "", writeFailure(s.path(journalFile), errors.Join(err, file.Close()))
	}
	return &Journal[T]{file: file, size: kept.size}, kept.records, notice, nil
}

func readEarlier[T any](s *Store, header []byte) (content journalContent[T], notice string) {
	file, err := s.openRegular(journalFile, os.O_RDONLY)
	if errors.Is(err, fs.ErrNotExist) {
		return content, ""
	}
	if err != nil {
		return content, fmt.Sprintf("%s/%s cannot be read (%v), so this run starts afresh", Folder, journalFile, err)
	}
	defer file.Close()
	if isCommitted(filepath.Dir(s.root.Name()), journalFile) {
		return content, fmt.Sprintf("%s/%s is committed to the repository, so no run resumes from it; %s", Folder, journalFile, UntrackHint)
	}
	if info, _ := file.Stat(); info != nil && info.Size() > MaxJournalSize {
		return content, fmt.Sprintf("%s/%s is larger than %d GiB, so this run starts afresh", Folder, journalFile, MaxJournalSize>>30)
	}
	if isFinished(file) {
		return content, ""
	}
	content = readJournal[T](file, header)
	if content.foreign && len(content.records) > 0 {
		return journalContent[T]{}, "the unfinished run is not resumed: the project's files, its dependencies or the settings have changed since"
	}
	if content.foreign {
		return journalContent[T]{}, ""
	}
	if content.damagedLine > 0 {
		notice = fmt.Sprintf("%s/%s is torn or damaged at line %d, so the verdicts from there on are reached again", Folder, journalFile, content.damagedLine)
	}
	return content, notice
}

// isFinished looks only at a journal's end, since most are, and decoding their records would delay each run.
func isFinished(file *os.File) bool {
	mark := frame([]byte(finishMark))
	end := make([]byte, len(mark))
	info, err := file.Stat()
	if err == nil {
		_, err = file.ReadAt(end, info.Size()-int64(len(end)))
	}
	return err == nil && bytes.Equal(end, mark)
}

type journalContent[T any] struct {
	records []T
	// size is the length of the part to keep, and 0 if there is nothing to resume.
	size        int64
	damagedLine int
	// foreign says that the header is another run's, whose records do not hold for this one.
	foreign bool
}

// readJournal returns the records before the first damaged line. Later ones are dropped, because the lost line may have
// withdrawn a verdict, and only a prefix of the journal is a state that the run was really in.
func readJournal[T any](r io.Reader, header []byte) (content journalContent[T]) {
	reader := bufio.NewReaderSize(r, MaxJournalLine)
	for number := 1; ; number++ {
		line, err := reader.ReadSlice('\n')
		if errors.Is(err, io.EOF) && len(line) == 0 {
			return content
		}
		payload, sound := unframe(line)
		switch {
		case !sound:
		case string(payload) == finishMark:
			return journalContent[T]{}
		case number == 1:
			content.foreign = !bytes.Equal(payload, header)
		default:
			var record T
			if sound = json.Unmarshal(payload, &record) == nil; sound {
				content.records = append(content.records, record)
			}
		}
		if !sound {
			content.damagedLine = number
			return content
		}
		content.size += int64(len(line))
	}
}

func frame(payload []byte) []byte {
	return fmt.Appendf(nil, "%08x %s\n", crc32.ChecksumIEEE(payload), payload)
}

func unframe(line []byte) (payload []byte, sound bool) {
	if len(line) <= checksumSize {
		return nil, false
	}
	payload = line[checksumSize : len(line)-1]
	return payload, bytes.Equal(line, frame(payload))
}

// Append adds a record with one write, so it outlives a kill of the process. Goroutines may share the journal.
func (j *Journal[T]) Append(record T) error {
	payload, err := json.Marshal(record)
	if err != nil {
		return fault.Fail("a journal record cannot be encoded: %w", err)
	}
	return j.appendLine(frame(payload))
}

// Finish marks the run as complete, so that the next one starts afresh.
func (j *Journal[T]) Finish() error { return j.appendLine(frame([]byte(finishMark))) }

func (j *Journal[T]) appendLine(line []byte) error {
	if len(line) > MaxJournalLine {
		return fault.Fail("a journal record of %d bytes passes the limit of %d", len(line), MaxJournalLine)
	}
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if _, err := j.file.Write(line); err != nil {
		// A full disk leaves half a line, which would hide every later record.
		_ = j.file.Truncate(j.size)
		return writeFailure(j.file.Name(), err)
	}
	j.size += int64(len(line))
	return nil
}

// Close closes the file.
func (j *Journal[T]) Close() error { return j.file.Close() }
