package wire

import (
	"bytes"
	"errors"
	"io"
	"reflect"
	"testing"
)

func TestFramesArriveWholeOrNotAtAll(t *testing.T) {
	job := Job{Program: Program{Argv: []string{"caf\xe9"}}, Budget: Budget{CPU: 5}}
	var stream bytes.Buffer
	if err := NewConn(nil, &stream).Send(EncodeJob(job)); err != nil {
		t.Fatal(err)
	}
	for cut := 1; cut < stream.Len(); cut++ {
		if _, err := NewConn(bytes.NewReader(stream.Bytes()[:cut]), nil).Receive(); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Fatalf("cut at %d: %v", cut, err)
		}
	}
	frame, err := NewConn(&stream, nil).Receive()
	if got, _ := DecodeJob(frame); err != nil || !reflect.DeepEqual(got, job) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestOversizedFramesAreRefused(t *testing.T) {
	var stream bytes.Buffer
	err := NewConn(nil, &stream).Send(Frame{Kind: KindData}, Frame{KindData, make([]byte, MaxChunk+1)})
	if !errors.Is(err, ErrTooLarge) || stream.Len() > 0 {
		t.Errorf("sent %d bytes: %v", stream.Len(), err)
	}
	if _, err := NewConn(bytes.NewReader([]byte{byte(KindReport), 255, 255, 255, 255}), nil).Receive(); !errors.Is(err, ErrTooLarge) {
		t.Errorf("received with %v", err)
	}
}

func FuzzReceive(f *testing.F) {
	f.Add([]byte("\x0b\x13\x00\x00\x00{\"Ending\":\"exited\"}"))
	f.Add([]byte("\x06\x00\x00\x00\x00\x0a\xff\xff\xff\x0f"))
	f.Add([]byte("sh: not found\n"))
	f.Fuzz(func(t *testing.T, input []byte) {
		var echo bytes.Buffer
		conn := NewConn(bytes.NewReader(input), &echo)
		frame, err := conn.Receive()
		for ; err == nil; frame, err = conn.Receive() {
			_, _ = Decode[Result](frame)
			if err := conn.Send(frame); err != nil {
				t.Fatalf("received a frame that cannot be sent: %v", err)
			}
		}
		if !bytes.HasPrefix(input, echo.Bytes()) || errors.Is(err, io.EOF) != (echo.Len() == len(input)) {
			t.Fatalf("%q came back as %q, ending with %v", input, echo.Bytes(), err)
		}
	})
}
